#include "widgets/choice.hpp"

#include <QHBoxLayout>
#include <QToolButton>

namespace everycycle::gui {

Choice::Choice(QObject* parent, const QList<Option>& options) : QActionGroup(parent) {
    for (const Option& option : options) {
        QAction* action = addAction(option.text);
        action->setCheckable(true);
        action->setToolTip(option.help);
    }
    actions().constFirst()->setChecked(true);
}

QWidget* Choice::buttons() const {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (QAction* action : actions()) {
        auto* button = new QToolButton;
        button->setProperty("style", "segment");
        button->setDefaultAction(action);
        layout->addWidget(button);
    }
    return row;
}

} // namespace everycycle::gui
