#pragma once

#include <QWidget>

#include <cstdint>

class QAction;
class QLabel;
class QPushButton;

namespace everycycle::gui {

/// A message across the top of a window or page. It blocks nothing, and its text can be selected.
class Banner : public QWidget {
    Q_OBJECT

public:
    enum class Tone : std::uint8_t { Hint, Caution, Error };

    explicit Banner(const char* name);

    /// `remedy`, if any, is offered as a button. An empty message hides the banner.
    void say(Tone tone, const QString& message, QAction* remedy = nullptr);
    /// Empty while it is hidden.
    [[nodiscard]] QString message() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone tone_ = Tone::Hint;
    QLabel* label_;
    QPushButton* button_;
    QAction* remedy_ = nullptr;
};

} // namespace everycycle::gui
