#pragma once

#include "program/file.hpp"
#include "program/program.hpp"

namespace everycycle::analyzer {

/// The map file of GNU ld, or of Keil's armlink.
bool is_arm_linker_map(std::string_view content);

/// Adds the map's functions and variables. Throws InputError if they do not fit the program's bytes.
void read_arm_linker_map(const InputFile& file, Program& program);

} // namespace everycycle::analyzer
