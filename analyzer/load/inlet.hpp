#pragma once

#include "load/arrivals.hpp"
#include "load/interrupt_watch.hpp"
#include "session/virtual_registers.hpp"

namespace everycycle::analyzer {

/// Puts the requests of one stimulus into a board. It works within the machine's events, as hardware does.
class Inlet {
public:
    struct Request {
        /// From 0, again after each restart.
        std::uint64_t index = 0;
        Picoseconds time{0};
        Picoseconds next_time = no_time;
        /// From 0, for good.
        std::uint64_t serial = 0;
    };

    virtual ~Inlet() = default;
    virtual void put(const Request& request) = 0;

    struct Outcome {
        std::uint64_t serial = 0;
        /// When it had wholly arrived, or `no_time` if it was lost.
        Picoseconds arrival = no_time;
        Raising raising = Raising::None;
    };
    /// Hears once of each request, then or later.
    std::function<void(Outcome)> on_outcome;
};

/// An event at a time, which follows the changes of the clock.
class TimedEvent {
public:
    TimedEvent(sim::Machine& machine, std::function<void()> action);
    /// `no_time` cancels it.
    void schedule_at(Picoseconds time);

private:
    sim::Clock& clock_;
    Picoseconds time_ = no_time;
    sim::Event event_;
};

/// All three must outlive it. Throws InputError if the target has no such input.
std::unique_ptr<Inlet> make_inlet(const Stimulus& stimulus, Board& board, const Program& program,
                                  const VirtualRegisters& registers);

} // namespace everycycle::analyzer
