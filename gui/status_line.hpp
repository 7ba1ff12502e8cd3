#pragma once

#include "workspace.hpp"

#include <QStatusBar>

class QLabel;
class QToolBar;

namespace everycycle::gui {

/// What the target is doing or why it stopped, how much has been measured, and what it is measured on.
class StatusLine : public QStatusBar {
public:
    explicit StatusLine(Workspace& workspace);

private:
    void refresh();

    Workspace* workspace_;
    QLabel* state_;
    QLabel* time_;
    QLabel* target_;
};

/// While the views are restricted to a span, the end of the bar says so and offers the way back.
void add_span_notice(Workspace& workspace, QToolBar& bar);

} // namespace everycycle::gui
