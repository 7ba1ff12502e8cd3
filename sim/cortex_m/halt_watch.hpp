#pragma once

#include "cortex_m/fault_watch.hpp"
#include "cortex_m/system/systick.hpp"

namespace everycycle::sim::cortex_m {

/// Ends the run of a core that can get no further.
class HaltWatch {
public:
    HaltWatch(Machine& machine, const State& state, const Nvic& nvic, const SysTick& systick, FaultWatch& faults)
        : machine_(machine), state_(state), nvic_(nvic), systick_(systick), faults_(faults) {}

    /// True if the exception, once pending, would wake the core, or interrupt it if it is awake.
    [[nodiscard]] bool rouses(unsigned number) const;
    /// For a core that sleeps, or loops until an interrupt. Stops the machine if none can come.
    bool stop_if_stuck();
    /// Stops the machine. Within the handler of a fault, the fault is the reason.
    void stop(Stop reason);

private:
    Machine& machine_;
    const State& state_;
    const Nvic& nvic_;
    const SysTick& systick_;
    FaultWatch& faults_;
};

} // namespace everycycle::sim::cortex_m
