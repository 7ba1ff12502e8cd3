#pragma once

#include "program/text.hpp"

#include <cstdint>
#include <string>
#include <string_view>

// Names and output come from the firmware, which is not trusted. These keep them text wherever they go.
namespace everycycle::analyzer {

/// As `printable`, for a console's bytes as they arrive. Tabs pass, each kind of line end becomes LF, and ANSI colour
/// and cursor sequences are left out.
class ConsoleFilter {
public:
    std::string feed(std::string_view bytes);
    /// What was held back as the start of a character.
    std::string finish();

private:
    enum class State : std::uint8_t { LineStart, InLine, AfterReturn };

    void take_text(char byte, std::string& out);
    /// False if the byte does not belong to the sequence.
    bool take_sequence(char byte);

    /// The start of a character or of a sequence.
    std::string held_;
    State state_ = State::LineStart;
};

/// Quoted as RFC 4180 asks, and never taken for a formula by a spreadsheet.
std::string csv_field(std::string_view text);
/// For HTML and XML, in elements and in quoted attributes.
std::string markup_text(std::string_view text);
/// For a cell of a Markdown table.
std::string markdown_text(std::string_view text);

} // namespace everycycle::analyzer
