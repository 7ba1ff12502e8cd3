#pragma once

#include "workspace.hpp"

#include <QWidget>

class QHBoxLayout;

namespace everycycle::gui {

/// The content of one dock. It follows the workspace only while it can be seen, so hidden pages cost nothing.
class Page : public QWidget {
public:
    void set_exposed(bool exposed);

protected:
    explicit Page(Workspace& workspace);

    /// Shows the present figures.
    virtual void refresh() {}
    /// Shows the selection, which has changed.
    virtual void follow_selection() {}
    /// Another file has been opened.
    virtual void forget() {}

    /// Asks for a `refresh`.
    void invalidate();
    [[nodiscard]] Workspace& workspace() const { return *workspace_; }
    /// The page is filled from the top, with widgets and with rows of controls.
    void add(QWidget* widget, int stretch = 1);
    QHBoxLayout* add_controls();

private:
    void catch_up();

    Workspace* workspace_;
    bool exposed_ = false;
    bool stale_ = false;
    bool selection_stale_ = false;
};

} // namespace everycycle::gui
