#pragma once

#include "machine/units.hpp"

#include <algorithm>
#include <functional>
#include <vector>

namespace everycycle::sim {

class Scheduler;

/// Something that a device does at a future cycle. The device owns it.
class Event {
public:
    /// Whether an event still matters once the core is stuck or asleep for good.
    enum class Effect : std::uint8_t {
        /// It may, as output that is still to be sent or a watchdog does: the machine has not halted.
        Lasting,
        /// Only through an interrupt, as the tick of a free-running timer.
        InterruptOnly,
    };

    /// The action is told the cycle that it was due, so that a periodic event does not drift.
    Event(Scheduler& scheduler, std::function<void(Cycles due)> action, Effect effect = Effect::Lasting);
    ~Event();
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;

    /// Replaces any earlier appointment.
    void schedule_at(Cycles due);
    void cancel();
    /// `never` while it is not scheduled.
    [[nodiscard]] Cycles due() const { return due_; }

private:
    friend class Scheduler;
    Scheduler& scheduler_;
    std::function<void(Cycles)> action_;
    Effect effect_;
    Cycles due_ = never;
};

/// The machine's one time line. A core executes while `now() < deadline()`, then calls `run_due()`.
class Scheduler {
public:
    [[nodiscard]] Cycles now() const { return now_; }
    void advance(Cycles cycles) { now_ += cycles; }

    /// While an event runs, the cycle that it was due; otherwise `now()`.
    [[nodiscard]] Cycles cause_time() const { return std::min(running_due_, now_); }

    [[nodiscard]] Cycles deadline() const { return deadline_; }
    /// The earliest event, or `never`.
    [[nodiscard]] Cycles next_event() const { return next_event_; }
    [[nodiscard]] bool has_lasting_event() const;

    /// Ends the core's stretch at the next instruction boundary, e.g. because an interrupt became pending.
    void request_attention() { deadline_ = 0; }
    /// Starts a stretch that lasts until the next event, and no later than `limit`.
    void arm(Cycles limit) { deadline_ = std::min(limit, next_event_); }

    /// Runs the events that are due, oldest first; those of one cycle in the order of their scheduling.
    void run_due() {
        if (next_event_ <= now_) {
            run_events();
        }
    }

private:
    friend class Event;
    void run_events();
    void note_next_event() { next_event_ = queue_.empty() ? never : queue_.back()->due_; }

    Cycles now_ = 0;
    Cycles deadline_ = 0;
    Cycles next_event_ = never;
    Cycles running_due_ = never;
    /// Latest first, so that the next event leaves from the back.
    std::vector<Event*> queue_;
};

} // namespace everycycle::sim
