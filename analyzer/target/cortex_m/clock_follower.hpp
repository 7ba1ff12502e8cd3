#pragma once

#include "machine/machine.hpp"
#include "program/program.hpp"

namespace everycycle::analyzer {

/// For a core without a clock tree. CMSIS firmware keeps its idea of the clock in `SystemCoreClock`; if the program
/// has it, the core takes on that rate whenever SysTick is set up, so that delays last as long as they are meant to.
void follow_system_core_clock(sim::Machine& machine, const Program& program);

} // namespace everycycle::analyzer
