#pragma once

#include "cortex_m/native/plan.hpp"

namespace everycycle::sim::cortex_m::native {

/// Translated code has no use for the PC, so that register holds `Trace::offset`.
inline constexpr Reg event_cursor = pc_reg;

/// The guest registers that a block keeps in host registers, one for each. The others stay in `Registers`.
using RegisterMap = std::array<Reg, 10>;

/// Those that compilers use most.
inline constexpr RegisterMap usual_registers{0, 1, 2, 3, 4, 5, 6, 7, 12, sp_reg};

/// Changes the map that a path is entered with, as far as that pays for the moves on the way in and out.
RegisterMap choose_registers(const Plan& plan, RegisterMap inherited);

} // namespace everycycle::sim::cortex_m::native
