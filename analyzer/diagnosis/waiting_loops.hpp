#pragma once

#include "cortex_m/instruction.hpp"
#include "machine/costs.hpp"

#include <span>
#include <vector>

namespace everycycle::analyzer {

struct CostedInstruction {
    sim::cortex_m::Instruction instruction;
    InstructionCost cost;
};

/// Says for each of a function's instructions, in address order, whether it lies in a loop that only passes time: a
/// short one that goes round many times, always uses the same addresses, and does nothing but count or compare.
std::vector<bool> mark_waiting_instructions(std::span<const CostedInstruction> code);

} // namespace everycycle::analyzer
