#pragma once

#include <QActionGroup>

namespace everycycle::gui {

/// One of a few options. Its actions serve a menu, and any number of rows of buttons.
class Choice : public QActionGroup {
    Q_OBJECT

public:
    struct Option {
        QString text;
        QString help;
    };

    /// The options are in the order of the enumeration that `value` gives. The first is chosen.
    Choice(QObject* parent, const QList<Option>& options);

    template <typename Enum> [[nodiscard]] Enum value() const {
        return static_cast<Enum>(actions().indexOf(checkedAction()));
    }
    template <typename Enum> void choose(Enum option) { actions().at(static_cast<qsizetype>(option))->trigger(); }

    [[nodiscard]] QWidget* buttons() const;
};

} // namespace everycycle::gui
