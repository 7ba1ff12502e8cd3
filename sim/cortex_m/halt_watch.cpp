#include "cortex_m/halt_watch.hpp"

#include <fmt/format.h>

namespace everycycle::sim::cortex_m {

bool HaltWatch::rouses(unsigned number) const {
    if (state_.sleep == Sleep::UntilEvent && (state_.scr & State::sevonpend) != 0 && number != 0 &&
        !nvic_[number].pending) {
        return true;
    }
    return nvic_[number].enabled &&
           (state_.sleep == Sleep::UntilInterrupt ? nvic_.preempts_but_for_primask(number) : nvic_.preempts(number));
}

bool HaltWatch::stop_if_stuck() {
    const bool asleep = state_.sleep != Sleep::Awake;
    if (!asleep && faults_.give_up()) {
        return true;
    }
    const Scheduler& scheduler = machine_.scheduler();
    if (rouses(nvic_.most_urgent()) || (systick_.will_interrupt() && rouses(exception::sys_tick)) ||
        (scheduler.has_lasting_event() && !faults_.open()) || machine_.stopping()) {
        return false;
    }
    std::vector<unsigned> awaited;
    for (unsigned number = exception::first_irq; number < nvic_.size(); ++number) {
        if (rouses(number) && scheduler.next_event() != never) {
            return false;
        }
        if (rouses(number) && nvic_[number].enabled) {
            awaited.push_back(number - exception::first_irq);
        }
    }

    std::string message = asleep ? "the core sleeps" : "the firmware is in an endless loop";
    if (state_.ipsr != 0) {
        message += " in the handler of " + exception::name(state_.ipsr);
    }
    message += awaited.empty() ? ", and no interrupt can come"
                               : fmt::format(", and nothing will raise IRQ {}", fmt::join(awaited, ", "));
    stop({.reason = StopReason::Halted, .address = state_.regs.r[pc_reg], .message = message});
    return true;
}

void HaltWatch::stop(Stop reason) {
    if (!faults_.give_up()) {
        machine_.stop(std::move(reason));
    }
}

} // namespace everycycle::sim::cortex_m
