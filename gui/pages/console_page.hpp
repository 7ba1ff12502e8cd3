#pragma once

#include "pages/page.hpp"
#include "widgets/log_view.hpp"

class QComboBox;
class QLineEdit;

namespace everycycle::gui {

/// What the firmware prints, and a line to type to it.
class ConsolePage : public Page {
public:
    explicit ConsolePage(Workspace& workspace);

private:
    void forget() override;
    void send();

    LogView* log_;
    QLineEdit* input_;
    QComboBox* line_end_;
};

} // namespace everycycle::gui
