#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace everycycle::analyzer {

/// The text as valid UTF-8, with U+FFFD in place of each stray byte and control character.
std::string printable(std::string_view text);

/// Only ASCII letters change.
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

std::string_view trimmed(std::string_view text);
/// Removes the text up to the first of the separators, and that one too, and gives the text.
std::string_view take_until(std::string_view& text, std::string_view separators);
/// As `take_until`, for a line that ends in LF, CR LF or CR.
std::string_view take_line(std::string_view& text);
std::string_view without_byte_order_mark(std::string_view text);

/// The whole text as a number of 32 bits.
std::optional<std::uint32_t> parse_digits(std::string_view text, int base);
/// Hexadecimal after "0x", and otherwise decimal.
std::optional<std::uint32_t> parse_address(std::string_view text);

/// A path from any system with forward slashes, and without "." or a ".." that can be resolved.
std::string normal_path(std::string_view path);
/// What follows the last forward slash.
std::string_view base_name(std::string_view path);
/// How many whole parts two paths with forward slashes share at their ends, ignoring case.
std::size_t shared_path_suffix(std::string_view a, std::string_view b);
/// Whether `wanted` is the end of the path, with or without its extension. Any "../" at its start is passed over.
bool path_ends_with(std::string_view path, std::string_view wanted);
/// The same for a module, whose name holds only as many folders as tell it apart. So `wanted` may have more.
bool names_module(std::string_view module, std::string_view wanted);

/// To append to a message: "; did you mean 'a' or 'b'?", or nothing if no candidate is near the word.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

} // namespace everycycle::analyzer
