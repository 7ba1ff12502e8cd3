#pragma once

#include "cortex_m/cpu.hpp"
#include "cortex_m/engine.hpp"

#include <memory>

namespace everycycle::sim::cortex_m {

/// The engine that translates Thumb to x86-64. Null on a host that is no x86-64 with AVX, BMI2, LZCNT and FMA, or
/// that forbids generated code.
std::unique_ptr<Engine> make_native_engine(Cpu& cpu);

} // namespace everycycle::sim::cortex_m
