#pragma once

#include "cortex_m/instruction.hpp"

namespace everycycle::sim::cortex_m {

/// The cycles of SDIV or UDIV beyond the least, on a divider that finds four bits of the quotient in each cycle.
std::uint8_t extra_divide_cycles(Op op, std::uint32_t dividend, std::uint32_t divisor);

/// The cycles of a long multiply beyond the least, on the Cortex-M3's multiplier, which skips zero halfwords.
std::uint8_t extra_long_multiply_cycles(Op op, std::uint32_t rn, std::uint32_t rm);

} // namespace everycycle::sim::cortex_m
