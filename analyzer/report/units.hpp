#pragma once

#include "machine/units.hpp"
#include "program/program.hpp"

#include <string>

namespace everycycle::analyzer {

/// "1,234,567".
std::string format_count(std::uint64_t count);
/// Exact below 100,000, then three digits: "99,999", "123 k", "1.23 M".
std::string format_short(double count);
/// Three digits: "12.3 µs".
std::string format_time(Seconds time);
/// "168 MHz", "11.0592 MHz".
std::string format_frequency(Hertz rate);
/// "512 B", "1.50 KiB".
std::string format_bytes(std::uint64_t bytes);
/// "12.3%". A part that is not nothing never reads as 0.0%.
std::string format_share(std::uint64_t part, std::uint64_t whole);
/// "+12.3%" for 0.123.
std::string format_growth(double growth);
/// "0x080001A4", or with its space on an 8051: "C:0x01EF".
std::string format_address(Architecture architecture, Address address);

} // namespace everycycle::analyzer
