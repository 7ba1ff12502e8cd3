#include "cortex_m/halt_watch.hpp"

#include <algorithm>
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

bool HaltWatch::may_be_roused() const {
    const Scheduler& scheduler = machine_.scheduler();
    if (rouses(nvic_.most_urgent()) || (systick_.will_interrupt() && rouses(exception::sys_tick)) ||
        (scheduler.has_lasting_event() && !faults_.open())) {
        return true;
    }
    for (unsigned number = exception::first_irq; number < nvic_.size() && scheduler.next_event() != never; ++number) {
        if (rouses(number)) {
            return true;
        }
    }
    return false;
}

std::vector<unsigned> HaltWatch::awaited_interrupts() const {
    std::vector<unsigned> lines;
    for (unsigned number = exception::first_irq; number < nvic_.size(); ++number) {
        if (nvic_[number].enabled && rouses(number)) {
            lines.push_back(number - exception::first_irq);
        }
    }
    return lines;
}

bool HaltWatch::stop_if_stuck(bool waiting, std::string_view remark) {
    const bool asleep = state_.sleep != Sleep::Awake;
    if (!asleep && faults_.give_up()) {
        return true;
    }
    if (machine_.stopping() || may_be_roused()) {
        return false;
    }
    const std::vector<unsigned> awaited = awaited_interrupts();
    const auto driven_by = [&](Nvic::Driver driver) {
        std::vector<unsigned> lines = awaited;
        std::erase_if(lines, [&](unsigned line) { return nvic_.driver_of(exception::first_irq + line) != driver; });
        return lines;
    };
    const std::vector<unsigned> unknown = driven_by(Nvic::Driver::Unknown);
    Stop reason{.reason = StopReason::Halted, .address = state_.regs.r[pc_reg]};
    reason.message = asleep ? "the core sleeps" : "the firmware is in an endless loop";
    if (state_.ipsr != 0) {
        reason.message += " in the handler of " + exception::name(state_.ipsr);
    }
    if (awaited.empty()) {
        reason.message += ", and no interrupt can come";
    } else if (waiting && unmodelled_.writes() != 0 && driven_by(Nvic::Driver::Device).empty() && !unknown.empty()) {
        reason.reason = StopReason::Stalled;
        reason.message += fmt::format(" until IRQ {} comes, from hardware that is not modelled. The command "
                                      "_WDWORD(0xE000EF00, {}) raises it",
                                      fmt::join(unknown, " or "), unknown.front());
    } else {
        reason.message += fmt::format(", and nothing will raise IRQ {}", fmt::join(awaited, " or "));
    }
    reason.message += remark;
    stop(std::move(reason));
    return true;
}

void HaltWatch::stop(Stop reason) {
    if (!faults_.give_up()) {
        machine_.stop(std::move(reason));
    }
}

} // namespace everycycle::sim::cortex_m
