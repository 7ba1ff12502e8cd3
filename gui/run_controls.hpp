#pragma once

#include "workspace.hpp"

class QMenu;
class QToolBar;

namespace everycycle::gui {

/// Run, Stop, the steps and Reset, on µVision's keys. Each is enabled while it can work.
class RunControls : public QObject {
public:
    RunControls(Workspace& workspace, QMenu& menu, QToolBar& bar);

    [[nodiscard]] QAction* run_action() const { return run_; }
    [[nodiscard]] QAction* reset_action() const { return reset_; }

private:
    void enable();

    Workspace* workspace_;
    QAction* run_ = nullptr;
    QAction* stop_ = nullptr;
    QAction* reset_ = nullptr;
    QList<QAction*> steps_;
    QAction* kill_breakpoints_ = nullptr;
};

} // namespace everycycle::gui
