#include "load/csv_rows.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace everycycle::analyzer {
namespace {

/// A comma is the last choice, since it may be a decimal one.
char separator_of(std::string_view text) {
    constexpr std::string_view candidates = "\t;";
    constexpr int lines_judged = 200;
    std::array<int, 2> lines_with{};
    int lines = 0;
    while (!text.empty() && lines < lines_judged) {
        const std::string_view line = take_line(text);
        lines += trimmed(line).empty() ? 0 : 1;
        for (std::size_t index = 0; index < candidates.size(); ++index) {
            lines_with[index] += trimmed(line).find(candidates[index]) != std::string_view::npos ? 1 : 0;
        }
    }
    const auto* commonest = std::ranges::max_element(lines_with);
    return *commonest * 2 > lines ? candidates[commonest - lines_with.data()] : ',';
}

} // namespace

CsvRows::CsvRows(std::string_view text, const std::string& file)
    : rest_(without_byte_order_mark(text)), file_(file), separator_(separator_of(rest_)) {}

bool CsvRows::next() {
    cells.clear();
    while (cells.empty() && !rest_.empty()) {
        line_ = next_line_;
        read_row();
        while (!cells.empty() && cells.back().empty()) {
            cells.pop_back();
        }
        // Without the blank it may be a spreadsheet's error, such as #N/A.
        if (!cells.empty() && cells.front().starts_with("# ")) {
            cells.clear();
        }
    }
    return !cells.empty();
}

void CsvRows::fail(std::string_view problem) const {
    throw InputError(printable(fmt::format("{}:{}: {}", file_, line_, problem)));
}

void CsvRows::read_row() {
    std::string cell;
    bool quoted = false;
    const auto end_cell = [&] { cells.emplace_back(trimmed(std::exchange(cell, {}))); };
    while (!rest_.empty()) {
        const char character = rest_.front();
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
        const bool ends_line = character == '\n' || character == '\r';
        next_line_ += ends_line ? 1 : 0;
        if (character == '"' && quoted && rest_.starts_with('"')) {
            rest_.remove_prefix(1);
            cell += character;
        } else if (character == '"' && (quoted || trimmed(cell).empty())) {
            quoted = !quoted;
        } else if (ends_line && !quoted) {
            break;
        } else if (character == separator_ && !quoted) {
            end_cell();
        } else if (!cell.empty() || character != ' ') {
            cell += character;
        }
    }
    if (quoted) {
        fail("a quotation mark is never closed");
    }
    end_cell();
}

} // namespace everycycle::analyzer
