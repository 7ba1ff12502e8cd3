#pragma once

#include "widgets/grid.hpp"
#include "workspace.hpp"

namespace everycycle::gui {

/// What the source and the disassembly have in common: rows of code with their costs, a margin for breakpoints,
/// and the actions on the selected rows.
class CodePane : public TableGrid {
public:
    /// The first is where the row's code starts. Empty for a row without code.
    [[nodiscard]] virtual std::vector<Address> addresses(Item item) const = 0;
    /// Where each copy of it begins. The row must have code.
    [[nodiscard]] virtual std::vector<Address> starts(Item item) const { return {addresses(item).front()}; }

    /// Up and down only: a row of code is wider than the pane.
    void scrollTo(const QModelIndex& index, ScrollHint hint) override;

protected:
    struct RowCost {
        std::uint64_t executions = 0;
        ByCause<Cycles> cycles;
    };

    CodePane(const char* name, Workspace& workspace);

    [[nodiscard]] virtual std::optional<Item> item_at(Address address) const = 0;
    [[nodiscard]] virtual std::optional<analyzer::NamedRange> range_of(Item first, Item last) const = 0;

    /// The margin, `place`, the costs, then `code`. Rows without code have no cost.
    [[nodiscard]] Table code_table(Column place, std::vector<std::optional<RowCost>> costs, Column code) const;
    [[nodiscard]] Workspace& workspace() const { return *workspace_; }

private:
    [[nodiscard]] Column margin() const;
    [[nodiscard]] std::vector<Address> current_addresses() const;
    void toggle_breakpoint(std::optional<Item> item);
    void run_to_cursor();
    void make_range();

    Workspace* workspace_;
};

} // namespace everycycle::gui
