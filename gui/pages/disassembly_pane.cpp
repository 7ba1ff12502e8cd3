#include "pages/disassembly_pane.hpp"

#include "models/syntax.hpp"
#include "widgets/text.hpp"
#include "widgets/theme.hpp"

namespace everycycle::gui {
namespace {

/// Only stripped images have larger "functions".
constexpr std::uint64_t largest_listed_function = 64 * 1024;
constexpr Address bytes_listed_elsewhere = 1024;

std::vector<AddressRange> ranges_around(const analyzer::Lookup& lookup, Address address) {
    const analyzer::Function* function = lookup.function_at(address);
    if (function != nullptr &&
        std::ranges::max(function->extents, {}, &AddressRange::size).size() <= largest_listed_function) {
        return function->extents;
    }
    return {{address, address + std::min(bytes_listed_elsewhere - 1, ~address)}};
}

} // namespace

void DisassemblyPane::show_address(Address address) {
    if (!item_at(address)) {
        const analyzer::Run& run = workspace().snapshot()->run;
        listing_ = std::make_shared<Listing>(
            analyzer::list_code(*run.program, run.target.model, ranges_around(workspace().lookup(), address)));
        for (analyzer::ListedInstruction& each : *listing_) {
            const analyzer::Function* callee =
                each.code.target ? workspace().lookup().function_at(*each.code.target) : nullptr;
            if (callee != nullptr && callee->entry == *each.code.target) {
                each.code.text += " <" + callee->name + ">";
            }
        }
        set_placeholder(qt("The firmware file holds no code at " + workspace().address_text(address) + "."));
        replace_table(build_table());
    }
    select(item_at(address), PositionAtCenter);
}

void DisassemblyPane::clear() {
    listing_ = std::make_shared<Listing>();
    replace_table(build_table());
}

void DisassemblyPane::mark_line(std::optional<analyzer::SourceLine> line) {
    marked_ = line;
    viewport()->update();
}

std::optional<Item> DisassemblyPane::item_at(Address address) const {
    const auto found = std::ranges::find_if(*listing_, [address](const analyzer::ListedInstruction& each) {
        return address - each.code.address < each.code.length;
    });
    return found != listing_->end() ? std::optional<Item>(found - listing_->begin()) : std::nullopt;
}

std::optional<analyzer::NamedRange> DisassemblyPane::range_of(Item first, Item last) const {
    const AddressRange range{instruction(first).code.address,
                             instruction(last).code.address + instruction(last).code.length - 1};
    return analyzer::NamedRange{workspace().address_text(range.first) + "-" + workspace().address_text(range.last),
                                range};
}

Table DisassemblyPane::build_table() {
    analyzer::apply_costs(*listing_, *workspace().profile());
    std::vector<std::optional<RowCost>> costs;
    for (const analyzer::ListedInstruction& each : *listing_) {
        const bool is_data = each.code.data && each.cost.executions == 0;
        costs.push_back(is_data ? std::nullopt : std::optional(RowCost{each.cost.executions, each.cost.cycles}));
    }
    const auto listing = listing_;
    Column place = text_column(
        "Address", 12, [listing, this](Item item) { return workspace().address_text((*listing)[item].code.address); });
    Column code{.title = "Instruction", .help = "With how often a branch was taken, and how often a loop goes round"};
    code.text = [listing](Item item) {
        const std::string note = analyzer::describe_branch((*listing)[item]);
        return qt((*listing)[item].code.text + (note.empty() ? "" : "  ; " + note));
    };
    code.extra = [text = code.text](Item item, int role) {
        return role == SyntaxRole ? QVariant::fromValue(instruction_formats(text(item))) : QVariant();
    };
    Table table = code_table(std::move(place), std::move(costs), std::move(code));
    table.row_data = [listing, this](Item item, int role) {
        const bool marked = marked_ && (*listing)[item].source == marked_;
        return role == Qt::BackgroundRole && marked ? blend(colours().base, colours().selection, 0.5) : QVariant();
    };
    return table;
}

} // namespace everycycle::gui
