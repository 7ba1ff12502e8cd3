#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace everycycle::analyzer {

struct TableColumn {
    enum class Kind : std::uint8_t {
        /// Shortened where the table is too wide.
        Text,
        Number,
        /// Only as the last column. It takes the room that is left, over several lines if need be.
        Remark,
        /// Drawn from the cell's value, which runs from 0 to 1.
        Bar
    };

    std::string heading;
    Kind kind = Kind::Number;
    /// Where the table is too wide, the highest goes first. 0 stays.
    int expendable = 0;
};

struct Cell {
    std::string text;
    /// What a number or a bar stands for.
    std::optional<double> value;
};

/// A part of a report for people, before it is laid out for a terminal, as Markdown or as HTML. Its texts are raw;
/// each layout escapes them.
struct Section {
    struct Fact {
        std::string label;
        std::string text;
    };

    std::string title;
    std::vector<Fact> facts;
    std::vector<TableColumn> columns;
    std::vector<std::vector<Cell>> rows;
    /// Follows the table.
    std::string note;

    [[nodiscard]] bool empty() const { return facts.empty() && rows.empty() && note.empty(); }
};

using Document = std::vector<Section>;

/// `width` is in columns; 0 sets no limit.
std::string to_text(const Document& document, std::size_t width);
std::string to_markdown(const Document& document);

} // namespace everycycle::analyzer
