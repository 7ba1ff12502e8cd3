#include "pages/page.hpp"

#include <QBoxLayout>

#include <utility>

namespace everycycle::gui {

Page::Page(Workspace& workspace) : workspace_(&workspace) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    connect(&workspace, &Workspace::opened, this, [this] { forget(); });
    connect(&workspace, &Workspace::changed, this, &Page::invalidate);
    connect(&workspace, &Workspace::selection_changed, this, [this] {
        selection_stale_ = true;
        catch_up();
    });
}

void Page::set_exposed(bool exposed) {
    exposed_ = exposed;
    catch_up();
}

void Page::invalidate() {
    stale_ = true;
    catch_up();
}

void Page::add(QWidget* widget, int stretch) { static_cast<QVBoxLayout*>(layout())->addWidget(widget, stretch); }

QHBoxLayout* Page::add_controls() {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(8, 6, 8, 6);
    row->setSpacing(10);
    static_cast<QVBoxLayout*>(layout())->addLayout(row);
    return row;
}

void Page::catch_up() {
    if (!exposed_ || !workspace_->loaded()) {
        return;
    }
    if (std::exchange(stale_, false)) {
        refresh();
    }
    if (std::exchange(selection_stale_, false)) {
        follow_selection();
    }
}

} // namespace everycycle::gui
