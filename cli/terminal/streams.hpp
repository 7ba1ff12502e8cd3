#pragma once

#include <cstddef>
#include <string_view>

namespace everycycle::cli {

/// Throws InputError if it cannot, as on a full disk.
void write_output(std::string_view text);
void write_error(std::string_view text);
/// "everycycle: message", without control characters.
void print_error(std::string_view message);

/// The columns of the terminal that a descriptor leads to, or else those that $COLUMNS gives, or else 100.
std::size_t terminal_width(int descriptor);
std::size_t output_width();

} // namespace everycycle::cli
