#pragma once

#include "program/program.hpp"

namespace everycycle::analyzer {

bool is_intel_hex(std::string_view content);

/// The data of an Intel HEX file in address order, with adjacent records joined. Throws InputError with the line.
std::vector<Segment> read_intel_hex(std::string_view content);

} // namespace everycycle::analyzer
