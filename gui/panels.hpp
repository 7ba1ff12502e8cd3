#pragma once

#include "pages/page.hpp"

#include <QMainWindow>

class QMenu;

namespace everycycle::gui {

/// The pages, in docks that remember their layout.
class Panels : public QMainWindow {
public:
    explicit Panels(Workspace& workspace);

    void fill_menu(QMenu& menu);
    void save_layout() const;
    void bring_forward(const QString& title);

protected:
    void showEvent(QShowEvent* event) override;

private:
    using Group = std::vector<std::pair<const char*, Page*>>;

    QDockWidget* make_dock(const char* title, Page* page);
    void update_title_bars();

    QList<QDockWidget*> docks_;
    QAction* rearranging_;
    /// The first dock of each group of tabs: top left, top right, bottom left, bottom right.
    QList<QDockWidget*> leaders_;
    QByteArray default_layout_;
};

} // namespace everycycle::gui
