#pragma once

#include "cortex_m/fault_watch.hpp"
#include "cortex_m/system/systick.hpp"
#include "unmodelled/unmodelled_bus.hpp"

namespace everycycle::sim::cortex_m {

/// Ends the run of a core that can get no further.
class HaltWatch {
public:
    HaltWatch(Machine& machine, const State& state, const Nvic& nvic, const SysTick& systick, FaultWatch& faults,
              const UnmodelledBus& unmodelled)
        : machine_(machine), state_(state), nvic_(nvic), systick_(systick), faults_(faults), unmodelled_(unmodelled) {}

    /// True if the exception, once pending, would wake the core, or interrupt it if it is awake.
    [[nodiscard]] bool rouses(unsigned number) const;
    /// True if an interrupt that rouses the core can still come, or a device has something to finish.
    [[nodiscard]] bool may_be_roused() const;
    /// For a core that sleeps or loops, with nothing but an interrupt to get it further. Stops the machine if none
    /// can come. `waiting` is false for a loop that even an interrupt would not end. `remark` ends the message.
    bool stop_if_stuck(bool waiting, std::string_view remark = {});
    /// Stops the machine. Within the handler of a fault, the fault is the reason.
    void stop(Stop reason);

private:
    /// The numbers of the device interrupts that would rouse the core.
    [[nodiscard]] std::vector<unsigned> awaited_interrupts() const;

    Machine& machine_;
    const State& state_;
    const Nvic& nvic_;
    const SysTick& systick_;
    FaultWatch& faults_;
    const UnmodelledBus& unmodelled_;
};

} // namespace everycycle::sim::cortex_m
