#pragma once

#include "program/file.hpp"
#include "program/program.hpp"

namespace everycycle::analyzer {

bool is_elf(std::string_view content);

/// Reads a linked 32-bit little-endian Arm file. One with debug information alone gives no segments.
Program read_elf(const InputFile& file);

} // namespace everycycle::analyzer
