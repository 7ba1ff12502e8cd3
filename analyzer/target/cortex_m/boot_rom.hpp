#pragma once

#include "program/program.hpp"

namespace everycycle::analyzer {

/// Adds the stand-in of targets/rp2040_rom as a further image, unless the program has bytes there already.
void add_rp2040_boot_rom(Program& program);

} // namespace everycycle::analyzer
