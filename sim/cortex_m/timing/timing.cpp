#include "cortex_m/timing/timing.hpp"

#include "cortex_m/timing/models.hpp"

namespace everycycle::sim::cortex_m {

std::unique_ptr<Timing> make_timing(const MachineSpec& spec, const FlashSpec& flash, std::span<const Memory> memories) {
    MemoryWaits waits(flash, memories);
    switch (spec.core) {
    case CoreModel::CortexM3:
    case CoreModel::CortexM4: return make_m3_m4_timing(spec, std::move(waits));
    case CoreModel::CortexM7: return make_m7_timing(std::move(waits));
    case CoreModel::CortexM33: return make_m33_timing(std::move(waits));
    default: return make_baseline_timing(spec, std::move(waits));
    }
}

} // namespace everycycle::sim::cortex_m
