#pragma once

#include "sim/cortex_m/rig.hpp"

namespace everycycle::sim::cortex_m::testing {

/// One program on both engines.
class Twins {
public:
    Twins(const MachineSpec& spec, const Rig::Source& source);

    /// Resets both, to go on at a label.
    void start_at(const std::string& label);
    /// Runs the referee in one go and the native engine in slices of at most `longest_slice`, then compares the stop,
    /// the time, the registers, RAM, the cost of each instruction and the trace.
    ::testing::AssertionResult agree_after(Cycles cycles, Cycles longest_slice = never);

    Rig referee;
    Rig native;
    Stop stop;

private:
    std::uint64_t slice_seed_ = 1;
};

/// Skips on a host without the native engine.
class OnBothEngines : public ::testing::Test {
protected:
    void SetUp() override;
    /// Two banks of RAM, 64 KB in all, and an FPU where the core can have one.
    static MachineSpec spec(CoreModel core, const FlashSpec& flash = {});
};

inline constexpr FlashSpec prefetching_flash{.wait_states = 2, .line_bytes = 8, .prefetch = true};
/// Small caches, so that short programs evict.
inline constexpr FlashSpec cached_flash{
    .wait_states = 5, .line_bytes = 16, .prefetch = true, .instruction_cache_lines = 16, .data_cache_lines = 4};

} // namespace everycycle::sim::cortex_m::testing
