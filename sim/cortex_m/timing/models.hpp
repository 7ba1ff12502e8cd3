#pragma once

#include "cortex_m/timing/memory_waits.hpp"

namespace everycycle::sim::cortex_m {

/// Cortex-M0, M0+ and M23.
std::unique_ptr<Timing> make_baseline_timing(const MachineSpec& spec, MemoryWaits waits);
/// Cortex-M3 and M4.
std::unique_ptr<Timing> make_m3_m4_timing(const MachineSpec& spec, MemoryWaits waits);
std::unique_ptr<Timing> make_m7_timing(MemoryWaits waits);
std::unique_ptr<Timing> make_m33_timing(MemoryWaits waits);

} // namespace everycycle::sim::cortex_m
