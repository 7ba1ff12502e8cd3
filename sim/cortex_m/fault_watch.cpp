#include "cortex_m/fault_watch.hpp"

#include "cortex_m/system/nvic.hpp"

namespace everycycle::sim::cortex_m {

FaultWatch::FaultWatch(Machine& machine)
    : machine_(machine), patience_(
                             machine.scheduler(), [this](Cycles) { give_up(); }, Event::Effect::InterruptOnly) {}

void FaultWatch::raised(const Fault& fault, unsigned handler) {
    if (open_) {
        return;
    }
    open_ = {.reason = StopReason::Fault,
             .address = fault.instruction,
             .message = exception::name(handler) + ": " + fault.description()};
    handler_ = handler;
    raised_at_ = machine_.now();
    patience_.schedule_at(raised_at_ + machine_.clock().rate().value);
}

void FaultWatch::forget() {
    open_.reset();
    handler_ = 0;
    gave_up_ = false;
    patience_.cancel();
}

std::optional<Stop> FaultWatch::unresolved() const {
    constexpr Cycles long_for_a_handler = 10'000;
    return machine_.now() - raised_at_ > long_for_a_handler ? open_ : std::nullopt;
}

bool FaultWatch::give_up() {
    if (open_) {
        machine_.stop(*open_);
        gave_up_ = true;
    }
    return gave_up_;
}

} // namespace everycycle::sim::cortex_m
