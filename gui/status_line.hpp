#pragma once

#include "workspace.hpp"

#include <QStatusBar>

class QLabel;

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

} // namespace everycycle::gui
