#include "report/table.hpp"

#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace everycycle::analyzer {
namespace {

using ColumnKind = TableColumn::Kind;

constexpr std::size_t column_gap = 2;
constexpr std::size_t bar_width = 12;
constexpr std::size_t least_bar_width = 6;
/// Texts shrink to this before a column is given up, and to the other when none is left to give.
constexpr std::size_t fair_text_width = 24;
constexpr std::size_t least_text_width = 8;
/// With less room than this, a long remark goes below its row.
constexpr std::size_t least_remark_width = 36;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string_view first_characters(std::string_view text, std::size_t count) {
    const auto* end = std::ranges::find_if(text, [&](char byte) { return starts_character(byte) && count-- == 0; });
    return {text.begin(), end};
}

std::string draw_bar(double share, std::size_t width) {
    static constexpr std::array<std::string_view, 8> eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const auto length = static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * 8 * width));
    std::string bar;
    for (std::size_t full = 0; full < length / 8; ++full) {
        bar += "█";
    }
    return bar.append(eighths[length % 8]);
}

/// The width of each column; 0 for one that is left out.
class ColumnWidths {
public:
    ColumnWidths(const Section& section, std::size_t limit) : columns_(section.columns), limit_(limit) {
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            std::size_t width = columns_[index].kind == ColumnKind::Bar ? bar_width : width_of(columns_[index].heading);
            for (const auto& row : section.rows) {
                width = std::max(width, width_of(row[index].text));
            }
            widths_.push_back(columns_[index].kind == ColumnKind::Remark ? 0 : width);
        }
        while (total(fair_text_width) > limit_ && drop_one()) {
        }
        std::size_t cap = std::min(limit_, std::ranges::max(widths_) + fair_text_width);
        while (cap > least_text_width && total(cap) > limit_) {
            --cap;
        }
        for (std::size_t index = 0; index < widths_.size(); ++index) {
            widths_[index] = capped(index, cap);
        }
    }

    std::size_t operator[](std::size_t index) const { return widths_[index]; }

private:
    [[nodiscard]] std::size_t capped(std::size_t index, std::size_t cap) const {
        const std::size_t bar_cap = least_bar_width + cap - std::min(cap, fair_text_width);
        const ColumnKind kind = columns_[index].kind;
        return kind == ColumnKind::Number ? widths_[index]
                                          : std::min(widths_[index], kind == ColumnKind::Bar ? bar_cap : cap);
    }

    [[nodiscard]] std::size_t total(std::size_t cap) const {
        std::size_t sum = 0;
        for (std::size_t index = 0; index < widths_.size(); ++index) {
            sum += widths_[index] == 0 ? 0 : capped(index, cap) + column_gap;
        }
        return sum - column_gap;
    }

    /// Columns that are equally expendable go together.
    bool drop_one() {
        int highest = 0;
        for (std::size_t index = 0; index < widths_.size(); ++index) {
            highest = std::max(highest, widths_[index] == 0 ? 0 : columns_[index].expendable);
        }
        for (std::size_t index = 0; index < widths_.size() && highest > 0; ++index) {
            widths_[index] = columns_[index].expendable == highest ? 0 : widths_[index];
        }
        return highest > 0;
    }

    const std::vector<TableColumn>& columns_;
    std::size_t limit_;
    std::vector<std::size_t> widths_;
};

std::string fitted(const Cell& cell, ColumnKind kind, std::size_t width) {
    std::string text = kind == ColumnKind::Bar && cell.value ? draw_bar(*cell.value, width) : printable(cell.text);
    if (width_of(text) > width) {
        text = std::string(first_characters(text, width - 1)) + "…";
    }
    const std::string padding(width - width_of(text), ' ');
    return kind == ColumnKind::Number ? padding + text : text + padding;
}

/// Breaks lines between words, and indents them as far as the first one's `lead`.
void append_wrapped(std::string& out, const std::string& lead, std::string_view raw, std::size_t limit) {
    const std::size_t indent = width_of(lead);
    std::size_t column = indent;
    out += lead;
    const std::string text = printable(raw);
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view word = take_until(rest, " ");
        if (column > indent) {
            const bool fits = column + 1 + width_of(word) <= limit;
            out += fits ? " " : "\n" + std::string(indent, ' ');
            column = fits ? column + 1 : indent;
        }
        out += word;
        column += width_of(word);
    }
    out += '\n';
}

void append_table(std::string& out, const Section& section, std::size_t limit) {
    const ColumnWidths widths(section, limit);
    const bool remarks = section.columns.back().kind == ColumnKind::Remark;
    const auto append_row = [&](const std::vector<Cell>& cells) {
        std::string line;
        for (std::size_t index = 0; index < cells.size(); ++index) {
            if (widths[index] != 0) {
                line += fitted(cells[index], section.columns[index].kind, widths[index]);
                line.append(column_gap, ' ');
            }
        }
        const std::string_view remark = remarks ? std::string_view(cells.back().text) : "";
        if (!remark.empty() && width_of(line) + std::min(width_of(remark), least_remark_width) <= limit) {
            append_wrapped(out, line, remark, limit);
            return;
        }
        out.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
        if (!remark.empty()) {
            append_wrapped(out, "    ", remark, limit);
        }
    };
    std::vector<Cell> headings;
    headings.reserve(section.columns.size());
    for (const TableColumn& column : section.columns) {
        headings.push_back({column.heading});
    }
    append_row(headings);
    std::ranges::for_each(section.rows, append_row);
}

void append_markdown_table(std::string& out, const Section& section) {
    const auto append_row = [&](const auto& text_at) {
        for (std::size_t index = 0; index < section.columns.size(); ++index) {
            if (section.columns[index].kind != ColumnKind::Bar) {
                out += fmt::format("| {} ", text_at(index));
            }
        }
        out += "|\n";
    };
    append_row([&](std::size_t index) { return markdown_text(section.columns[index].heading); });
    append_row([&](std::size_t index) { return section.columns[index].kind == ColumnKind::Number ? "---:" : "---"; });
    for (const auto& row : section.rows) {
        append_row([&](std::size_t index) { return markdown_text(row[index].text); });
    }
    out += '\n';
}

} // namespace

std::string to_text(const Document& document, std::size_t width) {
    const std::size_t limit = width == 0 ? std::numeric_limits<std::size_t>::max() : width;
    std::string out;
    for (const Section& section : document) {
        if (section.empty()) {
            continue;
        }
        out += out.empty() ? "" : "\n";
        if (!section.title.empty()) {
            append_wrapped(out, "", section.title, limit);
        }
        std::size_t label_width = 0;
        for (const auto& fact : section.facts) {
            label_width = std::max(label_width, width_of(fact.label));
        }
        for (const auto& fact : section.facts) {
            append_wrapped(out, fmt::format("  {:<{}}  ", printable(fact.label), label_width), fact.text, limit);
        }
        if (!section.rows.empty()) {
            append_table(out, section, limit);
        }
        if (!section.note.empty()) {
            append_wrapped(out, "", section.note, limit);
        }
    }
    return out;
}

std::string to_markdown(const Document& document) {
    std::string out;
    for (const Section& section : document) {
        if (section.empty()) {
            continue;
        }
        if (!section.title.empty()) {
            out += fmt::format("### {}\n\n", markdown_text(section.title));
        }
        for (const auto& fact : section.facts) {
            out += fmt::format("- {}{}{}\n", markdown_text(fact.label), fact.label.empty() ? "" : ": ",
                               markdown_text(fact.text));
        }
        out += section.facts.empty() ? "" : "\n";
        if (!section.rows.empty()) {
            append_markdown_table(out, section);
        }
        if (!section.note.empty()) {
            out += markdown_text(section.note) + "\n\n";
        }
    }
    return out;
}

} // namespace everycycle::analyzer
