#include "peripherals/clock_domain.hpp"

#include <numeric>
#include <utility>

namespace everycycle::sim {
namespace {

__extension__ using WideCount = unsigned __int128;

/// Most ratios are whole and most products small, and a wide division takes as long as all the rest of an access.
WideCount quotient(WideCount dividend, std::uint64_t divisor) {
    if (divisor == 1) {
        return dividend;
    }
    return dividend >> 64U == 0 ? static_cast<std::uint64_t>(dividend) / divisor : dividend / divisor;
}

} // namespace

ClockDomain::ClockDomain(Machine& machine, Hertz rate) : machine_(machine), rate_(rate) {
    rebase();
    machine.clock().on_change([this] { rebase(); });
}

void ClockDomain::set_rate(Hertz rate) {
    if (std::exchange(rate_, rate) != rate) {
        rebase();
    }
}

void ClockDomain::enable(bool enabled) {
    if (std::exchange(enabled_, enabled) != enabled) {
        rebase();
    }
}

Ticks ClockDomain::now() const {
    return base_tick_ +
           static_cast<Ticks>(quotient(WideCount{machine_.now() - base_cycle_} * ticks_ + phase_, cycles_));
}

Cycles ClockDomain::cycle_of(Ticks tick) const {
    if (tick <= base_tick_) {
        return base_cycle_;
    }
    if (tick == never || ticks_ == 0) {
        return never;
    }
    const WideCount cycle =
        base_cycle_ + quotient(WideCount{tick - base_tick_} * cycles_ - phase_ + ticks_ - 1, ticks_);
    return cycle < never ? static_cast<Cycles>(cycle) : never;
}

void ClockDomain::rebase() {
    const WideCount phase = (WideCount{machine_.now() - base_cycle_} * ticks_ + phase_) % cycles_;
    base_tick_ = now();
    base_cycle_ = machine_.now();

    const std::uint64_t core = machine_.clock().rate().value;
    const std::uint64_t common = std::gcd(rate().value, core);
    phase_ = static_cast<std::uint64_t>(phase * (core / common) / cycles_);
    ticks_ = rate().value / common;
    cycles_ = core / common;
    changed();
}

Alarm::Alarm(ClockDomain& clock, std::function<void(Ticks)> action, Event::Effect effect)
    : clock_(clock),
      event_(
          clock.scheduler(), [this, act = std::move(action)](Cycles) { act(std::exchange(due_, never)); }, effect) {
    clock.changed.connect([this] { event_.schedule_at(clock_.cycle_of(due_)); });
}

void Alarm::set_at(Ticks due) {
    if (std::exchange(due_, due) != due) {
        event_.schedule_at(clock_.cycle_of(due));
    }
}

Counter::Counter(ClockDomain& clock, std::function<void(Count)> on_alarm, Event::Effect effect)
    : clock_(clock),
      alarm_(
          clock, [this, act = std::move(on_alarm)](Ticks) { act(std::exchange(alarm_count_, never)); }, effect),
      next_step_(
          clock, [](Ticks) {}, Event::Effect::InterruptOnly) {}

void Counter::run(bool running) {
    banked_ = elapsed();
    since_ = clock_.now();
    running_ = running;
    set_alarm(alarm_count_);
}

void Counter::restart(Count count, Ticks prescaler) {
    base_count_ = count;
    prescaler_ = prescaler;
    banked_ = 0;
    since_ = clock_.now();
    set_alarm(alarm_count_);
}

void Counter::change_prescaler_at(Count count, Ticks prescaler) {
    banked_ = elapsed() - (count - base_count_) * prescaler_;
    since_ = clock_.now();
    base_count_ = count;
    prescaler_ = prescaler;
    set_alarm(alarm_count_);
}

void Counter::tick() {
    ++banked_;
    set_alarm(alarm_count_);
}

void Counter::watch() {
    constexpr Cycles worth_an_event = 64;
    const Ticks step = clock_.now() + prescaler_ - prescaler_count();
    if (!is_steady() && clock_.cycle_of(step) - clock_.scheduler().now() >= worth_an_event) {
        next_step_.set_at(step);
    }
}

void Counter::reset() {
    running_ = false;
    alarm_count_ = never;
    restart(0, 1);
}

void Counter::set_alarm(Count count) {
    next_step_.cancel();
    alarm_count_ = count;
    const WideCount needed = WideCount{count - std::min(count, base_count_)} * prescaler_;
    if (count == never || needed >= never / 2) {
        alarm_.cancel();
    } else if (needed <= banked_) {
        alarm_.set_at(since_);
    } else {
        alarm_.set_at(running_ ? since_ + (static_cast<Ticks>(needed) - banked_) : never);
    }
}

} // namespace everycycle::sim
