#pragma once

#include "cortex_m/instruction.hpp"

#include <string>
#include <vector>

namespace everycycle::sim::cortex_m::testing {

/// Endless loops of random instructions from the encoding table, labelled `loop_0`, `loop_1` and so on. Each pass
/// starts from other operands, rich in edge cases, and logs all registers to RAM. SysTick interrupts some loops.
struct RandomProgram {
    RandomProgram(const Features& features, unsigned seed, unsigned loop_count);

    std::string assembly;
    /// Each loop's random part, for a failure's report.
    std::vector<std::string> bodies;
};

} // namespace everycycle::sim::cortex_m::testing
