#pragma once

#include "machine/scheduler.hpp"
#include "machine/trace.hpp"

#include <functional>
#include <vector>

namespace everycycle::sim {

/// Turns cycles into time, at the rate in force at each moment.
class Clock {
public:
    Clock(const Scheduler& scheduler, Trace& trace, Hertz rate);

    /// Cycles in a second.
    [[nodiscard]] Hertz rate() const { return rate_; }
    void set_rate(Hertz rate);
    /// Called after each change, so that what runs on another clock can move its events.
    void on_change(std::function<void()> listener);

    [[nodiscard]] Picoseconds now() const;
    /// The first cycle at or after `time`, if the rate stays as it is.
    [[nodiscard]] Cycles cycle_at(Picoseconds time) const;

private:
    const Scheduler& scheduler_;
    Trace& trace_;
    Hertz rate_;
    Cycles changed_at_ = 0;
    Picoseconds time_at_change_{0};
    std::vector<std::function<void()>> listeners_;
};

} // namespace everycycle::sim
