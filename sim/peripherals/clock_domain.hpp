#pragma once

#include "machine/machine.hpp"
#include "peripherals/terminals.hpp"

namespace everycycle::sim {

/// Periods of a clock other than the core's.
using Ticks = std::uint64_t;

/// A clock whose ticks are worked out from the core's cycles when somebody asks.
class ClockDomain {
public:
    ClockDomain(Machine& machine, Hertz rate);
    ClockDomain(const ClockDomain&) = delete;
    ClockDomain& operator=(const ClockDomain&) = delete;

    /// 0 while it stands still.
    [[nodiscard]] Hertz rate() const { return enabled_ ? rate_ : Hertz{}; }
    void set_rate(Hertz rate);
    /// A gate: while it is closed no tick passes.
    void enable(bool enabled);

    /// Ticks since power-up.
    [[nodiscard]] Ticks now() const;
    /// The first cycle at or after a tick if the rates stay as they are, or `never`.
    [[nodiscard]] Cycles cycle_of(Ticks tick) const;
    [[nodiscard]] Scheduler& scheduler() const { return machine_.scheduler(); }

    /// Its rate or the core's has changed.
    Signal<> changed;

private:
    void rebase();

    Machine& machine_;
    Hertz rate_;
    bool enabled_ = true;
    /// Since `base_cycle_`, `ticks_` ticks pass in every `cycles_` cycles. It fell `phase_ / cycles_` of a tick
    /// after `base_tick_`.
    std::uint64_t ticks_ = 0;
    std::uint64_t cycles_ = 1;
    Cycles base_cycle_ = 0;
    Ticks base_tick_ = 0;
    std::uint64_t phase_ = 0;
};

/// An event at a tick of a clock domain. It keeps to that tick whatever happens to the rates.
class Alarm {
public:
    /// The action is told the tick that it was due, so that what repeats does not drift.
    Alarm(ClockDomain& clock, std::function<void(Ticks due)> action, Event::Effect effect = Event::Effect::Lasting);

    /// Each replaces any earlier appointment. `never` is none.
    void set_at(Ticks due);
    void set_in(Ticks delay) { set_at(clock_.now() + delay); }
    void cancel() { set_at(never); }

    [[nodiscard]] bool is_set() const { return due_ != never; }
    [[nodiscard]] Ticks due() const { return due_; }

private:
    ClockDomain& clock_;
    Event event_;
    Ticks due_ = never;
};

/// Counts a clock through a prescaler, upwards and without end: the heart of a timer, an RTC or a watchdog.
class Counter {
public:
    using Count = std::uint64_t;

    /// `on_alarm` is told the count that was asked for.
    Counter(ClockDomain& clock, std::function<void(Count)> on_alarm,
            Event::Effect effect = Event::Effect::InterruptOnly);

    [[nodiscard]] Count count() const { return base_count_ + elapsed() / prescaler_; }
    /// Ticks since the count last went up.
    [[nodiscard]] Ticks prescaler_count() const { return elapsed() % prescaler_; }
    [[nodiscard]] bool running() const { return running_; }

    void run(bool running);
    /// Goes on from `count`, with the prescaler cleared and dividing by `prescaler`.
    void restart(Count count, Ticks prescaler);
    /// From an alarm: divides by `prescaler` since the moment at which `count` was reached.
    void change_prescaler_at(Count count, Ticks prescaler);
    /// A tick from elsewhere, for a counter that does not run on its clock.
    void tick();
    /// Stopped at 0, undivided and without an alarm.
    void reset();

    /// `never` for none. An alarm for a count that has been reached comes at once.
    void set_alarm(Count count);

    /// For a model to call when firmware reads the count. If it moves slowly, an event marks its next step, and until
    /// then it `is_steady`, so that a loop that polls it is skipped.
    void watch();
    [[nodiscard]] bool is_steady() const { return !running_ || next_step_.is_set(); }

private:
    [[nodiscard]] Ticks elapsed() const { return banked_ + (running_ ? clock_.now() - since_ : 0); }

    ClockDomain& clock_;
    Alarm alarm_;
    Alarm next_step_;
    Count alarm_count_ = never;
    Count base_count_ = 0;
    Ticks prescaler_ = 1;
    /// Ticks since `base_count_` that passed before `since_`.
    Ticks banked_ = 0;
    Ticks since_ = 0;
    bool running_ = false;
};

} // namespace everycycle::sim
