#include "pages/source_pane.hpp"

#include "program/text.hpp"

#include <fmt/format.h>

namespace everycycle::gui {

void SourcePane::show_file(std::optional<std::uint32_t> file, std::shared_ptr<const SourceText> text) {
    file_ = file;
    text_ = std::move(text);
    replace_table(build_table());
}

std::vector<Address> SourcePane::starts(Item item) const {
    return workspace().lookup().copies_of({*file_, static_cast<std::uint32_t>(item + 1)}).addresses;
}

std::vector<Address> SourcePane::addresses(Item item) const {
    std::vector<Address> places;
    for (const analyzer::LineStart& start : workspace().program().statements) {
        if (start.source.file == file_ && start.source.line == item + 1) {
            places.push_back(start.address);
        }
    }
    for (const analyzer::LineRow& row : workspace().program().lines) {
        if (row.source.file == file_ && row.source.line == item + 1) {
            places.push_back(row.range.first);
        }
    }
    std::ranges::stable_partition(
        places, [this](Address start) { return workspace().lookup().function_at(start) == function_; });
    return places;
}

std::optional<Item> SourcePane::item_at(Address address) const {
    const auto source = workspace().program().line_at(address);
    return source && source->file == file_ ? std::optional<Item>(source->line - 1) : std::nullopt;
}

std::optional<analyzer::NamedRange> SourcePane::range_of(Item first, Item last) const {
    const analyzer::Program& program = workspace().program();
    const analyzer::SourceLine from{*file_, static_cast<std::uint32_t>(first + 1)};
    const auto span =
        function_ != nullptr ? analyzer::span_of_lines(program, *function_, from, last + 1) : std::nullopt;
    if (!span) {
        return std::nullopt;
    }
    const std::string start = fmt::format("{}:{}", analyzer::base_name(program.files[*file_]), from.line);
    return analyzer::NamedRange{first == last ? start : fmt::format("{}-{}", start, last + 1), *span};
}

Table SourcePane::build_table() {
    std::vector<std::optional<RowCost>> costs(text_->line_count());
    coverage_ = {};
    if (file_) {
        const auto lines = analyzer::line_costs(workspace().program(), *workspace().profile(), file_);
        for (const analyzer::LineCost& line : lines) {
            if (const Item item = Item{line.source.line} - 1; item < costs.size()) {
                costs[item] = {line.executions, line.cycles};
            }
        }
        coverage_ = lines.empty() ? analyzer::Coverage{} : analyzer::coverage_by_file(lines).front();
    }
    Column number{.title = "Line", .width = 6};
    number.text = [](Item item) { return QString::number(item + 1); };
    number.number = [](Item item) { return static_cast<double>(item + 1); };
    Column code{.title = "Source"};
    code.text = [text = text_](Item item) { return text->line(item); };
    code.extra = [text = text_](Item item, int role) {
        return role == SyntaxRole ? QVariant::fromValue(text->formats(item)) : QVariant();
    };
    return code_table(std::move(number), std::move(costs), std::move(code));
}

} // namespace everycycle::gui
