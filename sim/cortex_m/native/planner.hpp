#pragma once

#include "cortex_m/cpu.hpp"
#include "cortex_m/native/code_watch.hpp"
#include "cortex_m/native/habits.hpp"

namespace everycycle::sim::cortex_m::native {

/// Chooses the path that a block takes, and steps the timing automaton along it.
class Planner {
public:
    Planner(Cpu& cpu, CodeWatch& code, const Habits& habits) : cpu_(cpu), code_(code), habits_(habits) {}

    /// The machine must stand at `key`: the registers' values are taken as a sample.
    Plan plan(const BlockKey& key, bool hot);
    /// How `step` ends if it goes on to `next`.
    Retirement retirement(const PlannedStep& step, bool executed, Address next);
    /// How `step` ends if it returns from an exception.
    Retirement exception_return(const PlannedStep& step);

private:
    class Walk;
    const Instruction& fetch(Address address, ItState it);

    Cpu& cpu_;
    CodeWatch& code_;
    const Habits& habits_;
};

} // namespace everycycle::sim::cortex_m::native
