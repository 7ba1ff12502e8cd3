#pragma once

#include "pages/page.hpp"
#include "widgets/grid.hpp"

class QLabel;

namespace everycycle::gui {

struct TableContent {
    Table table;
    /// The code that a row stands for. A click selects its function, and a double click goes there.
    std::function<std::optional<Address>(Item)> code;
    /// Stands above the table.
    QString summary;
    /// Stands below the table, for the selected row.
    std::function<QString(Item)> detail;
};

/// A page that is one table, built anew from each snapshot.
class TablePage : public Page {
public:
    using Builder = TableContent (*)(const Workspace&);

    /// A negative `sort_column` leaves the rows in their order.
    TablePage(Workspace& workspace, const char* name, Builder build, int sort_column, const QString& placeholder);

private:
    void refresh() override;
    void forget() override { grid_->replace_table({}); }
    void show_detail();
    [[nodiscard]] std::optional<Address> code_of(Item item) const {
        return content_.code ? content_.code(item) : std::nullopt;
    }

    Builder build_;
    QLabel* summary_;
    TableGrid* grid_;
    QLabel* detail_;
    TableContent content_;
};

} // namespace everycycle::gui
