#pragma once

#include "cortex_m/cpu.hpp"
#include "cortex_m/engine.hpp"

namespace everycycle::sim::cortex_m {

/// The portable engine, and the referee of the native one: Unicorn executes every ordinary instruction.
std::unique_ptr<Engine> make_unicorn_engine(Cpu& cpu);

} // namespace everycycle::sim::cortex_m
