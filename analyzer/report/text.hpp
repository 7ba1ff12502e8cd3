#pragma once

#include <string>
#include <string_view>

// Names and output come from the firmware, which is not trusted. These keep them text wherever they go.
namespace everycycle::analyzer {

/// One line of valid UTF-8 without control characters: those, and stray bytes, are spelled `\x1B`.
std::string printable(std::string_view text);

/// As `printable`, for a stream that arrives in pieces. Tabs pass, and each kind of line end becomes LF.
class ConsoleFilter {
public:
    std::string feed(std::string_view bytes);
    /// What was held back as the start of a character.
    std::string finish();

private:
    std::string held_;
    bool at_line_start_ = true;
    /// A CR has ended the line, so an LF that follows does not.
    bool after_return_ = false;
};

/// Quoted as RFC 4180 asks, and never taken for a formula by a spreadsheet.
std::string csv_field(std::string_view text);

/// For HTML and XML, in elements and in quoted attributes.
std::string markup_text(std::string_view text);

} // namespace everycycle::analyzer
