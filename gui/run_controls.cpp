#include "run_controls.hpp"

#include "widgets/icons.hpp"

#include <QMenu>
#include <QToolBar>

namespace everycycle::gui {

RunControls::RunControls(Workspace& workspace, QMenu& menu, QToolBar& bar) : QObject(&menu), workspace_(&workspace) {
    const auto add = [&](Glyph glyph, const QString& text, const QKeySequence& key, auto slot) {
        QAction* action = menu.addAction(icon(glyph), text, key, this, slot);
        action->setToolTip(action->iconText() + " (" + key.toString() + ")");
        bar.addAction(action);
        return action;
    };
    const auto command = [&workspace](const char* text) { return [&workspace, text] { workspace.command(text); }; };
    run_ = add(Glyph::Run, "&Run", Qt::Key_F5, command("G"));
    stop_ = add(Glyph::Stop, "&Stop", Qt::SHIFT | Qt::Key_F5, [&workspace] { workspace.simulation().stop(); });
    stop_->setShortcuts({stop_->shortcut(), Qt::Key_Escape});
    reset_ = add(Glyph::Reset, "R&eset", Qt::CTRL | Qt::SHIFT | Qt::Key_F5,
                 [&workspace] { workspace.simulation().reset(); });
    menu.addSeparator();
    bar.addSeparator();
    steps_ = {add(Glyph::StepInto, "S&tep", Qt::Key_F11, command("T")),
              add(Glyph::StepOver, "Step &Over", Qt::Key_F10, command("P")),
              add(Glyph::StepOut, "Step O&ut", Qt::CTRL | Qt::Key_F11, command("O"))};
    menu.addSeparator();
    menu.addActions(workspace.step_choice().actions());
    menu.addSeparator();
    kill_breakpoints_ = menu.addAction("&Kill All Breakpoints", Qt::CTRL | Qt::SHIFT | Qt::Key_F9, this, [&workspace] {
        workspace.simulation().change([](Simulation::Target& target) { target.session.set_breakpoints({}); });
    });
    connect(&workspace, &Workspace::changed, this, &RunControls::enable);
    connect(&workspace.simulation(), &Simulation::busy_changed, this, &RunControls::enable);
    enable();
}

void RunControls::enable() {
    const bool live = workspace_->live();
    for (QAction* action : steps_ + QList{run_}) {
        action->setEnabled(live && !workspace_->running());
    }
    stop_->setEnabled(workspace_->simulation().busy());
    reset_->setEnabled(live);
    kill_breakpoints_->setEnabled(live && !workspace_->snapshot()->breakpoints.empty());
}

} // namespace everycycle::gui
