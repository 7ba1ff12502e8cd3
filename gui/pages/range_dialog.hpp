#pragma once

#include "widgets/banner.hpp"
#include "widgets/grid.hpp"
#include "workspace.hpp"

#include <QDialog>

class QLineEdit;

namespace everycycle::gui {

/// Defines and kills the ranges of the Performance Analyzer. Each change takes effect at once.
class RangeDialog : public QDialog {
public:
    RangeDialog(Workspace& workspace, QWidget* parent);

private:
    void refresh();
    void define();
    void kill(std::vector<std::size_t> indexes);

    Workspace* workspace_;
    TableGrid* grid_;
    QLineEdit* start_;
    QLineEdit* end_;
    QLineEdit* name_;
    Banner* banner_;
    QPushButton* kill_;
    QPushButton* kill_all_;
};

} // namespace everycycle::gui
