#pragma once

#include "sim/cortex_m/rig.hpp"

#include <optional>

namespace everycycle::sim::cortex_m::testing {

/// A few instructions, separated by semicolons. They start on a 16-byte boundary with the fetch queue full, and a
/// narrow ALU instruction follows them.
///
/// r0 to r3 hold 3, and r5 holds 0. r4 and r6 point at words of RAM that point at themselves, and r7 into flash. The
/// functions `leaf` (BX LR) and `framed` (PUSH and POP of r4 and the return address) can be called.
struct Sequence {
    std::string code;
    Cycles cycles = 0;
    /// The one cause, beside execution, that may have cycles, and how many.
    std::optional<std::pair<Cause, Cycles>> lost;
    /// Runs first and is not timed.
    std::string setup;
};

std::vector<ByCause<Cycles>> time_each(const MachineSpec& spec, const std::vector<Sequence>& sequences);

void expect_cycles(const MachineSpec& spec, const std::vector<Sequence>& sequences);

/// What each further repetition of `code` costs, times `count`, once any start-up is over.
ByCause<Cycles> steady_cycles(const MachineSpec& spec, const std::string& code, unsigned count);

} // namespace everycycle::sim::cortex_m::testing
