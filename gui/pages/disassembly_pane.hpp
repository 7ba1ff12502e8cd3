#pragma once

#include "pages/code_pane.hpp"
#include "views/listing.hpp"

namespace everycycle::gui {

/// The instructions of one function, or of a stretch of code that lies in none.
class DisassemblyPane : public CodePane {
public:
    explicit DisassemblyPane(Workspace& workspace) : CodePane("disassembly", workspace) {}

    /// Lists the code around the address, and selects its instruction.
    void show_address(Address address);
    void clear();
    /// Tints the instructions of a source line.
    void mark_line(std::optional<analyzer::SourceLine> line);
    void refresh() { update_table(build_table()); }

    [[nodiscard]] const analyzer::ListedInstruction& instruction(Item item) const { return (*listing_)[item]; }
    [[nodiscard]] std::vector<Address> addresses(Item item) const override { return {instruction(item).code.address}; }

private:
    using Listing = std::vector<analyzer::ListedInstruction>;

    [[nodiscard]] std::optional<Item> item_at(Address address) const override;
    [[nodiscard]] std::optional<analyzer::NamedRange> range_of(Item first, Item last) const override;
    [[nodiscard]] Table build_table();

    std::shared_ptr<Listing> listing_ = std::make_shared<Listing>();
    std::optional<analyzer::SourceLine> marked_;
};

} // namespace everycycle::gui
