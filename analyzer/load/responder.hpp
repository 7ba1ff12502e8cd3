#pragma once

#include "load/figures.hpp"
#include "load/interrupt_watch.hpp"
#include "load/time_tally.hpp"
#include "load/workload.hpp"
#include "profile/timeline.hpp"

#include <deque>

namespace everycycle::analyzer {

/// The clock from a cycle on.
struct ClockSetting {
    Cycles cycle = 0;
    Picoseconds time{0};
    Hertz rate;

    [[nodiscard]] Picoseconds time_at(Cycles moment) const;
};

/// Pairs the passes of one function or region with the requests of the stimuli that it answers, oldest first.
///
/// It belongs to the profiler's thread. Requests are posted ahead of the passes, and the figures do not depend on how
/// far.
class Responder {
public:
    /// A request that finds as many open is lost, whatever its queue.
    static constexpr std::size_t most_open = 100'000;

    struct Request {
        /// What `serve` gave.
        std::uint32_t source = 0;
        /// When the machine first saw it, and when it came.
        Cycles cycle = 0;
        Picoseconds time{0};
        /// The figures cover it.
        bool counts = true;
        Raising raising = Raising::None;

        [[nodiscard]] bool raised() const { return raising != Raising::None; }
    };

    explicit Responder(ClockSetting clock) : clocks_{clock} {}
    /// The stimulus must outlive it.
    std::uint32_t serve(const Stimulus& stimulus);

    void post(const Request& request) { posted_.push_back(request); }
    void post(const ClockSetting& clock) { clocks_.push_back(clock); }

    // In the order of their ends.
    void on_pass(CycleSpan pass);
    void on_drop(std::uint32_t source, CycleSpan pass);

    /// Takes in what was posted before a cycle, which frees its room.
    void take(Cycles before);
    /// Fills in all but `requests` and `span`, and adds to `lost`.
    void fill(std::uint32_t source, Picoseconds now, StimulusFigures& figures) const;
    [[nodiscard]] Picoseconds last_answer(std::uint32_t source) const { return sources_[source].last_answer; }
    void reset_figures();
    /// The firmware starts afresh, and will not answer what is open.
    void forget_requests();

private:
    struct Source {
        const Stimulus* stimulus = nullptr;
        /// Its requests in `waiting_`.
        std::size_t waiting = 0;
        /// One of them has `raised` an interrupt.
        bool raises = false;
        StimulusFigures counts;
        TimeTally times;
        Seconds total_wait{0};
        Picoseconds last_answer{0};

        [[nodiscard]] bool overwrites() const;
    };
    struct Waiting : Request {
        bool behind_another = false;
    };

    void admit(Cycles before, bool is_serving);
    /// Loses the waiting requests that this one shows to be gone.
    void displace_by(const Request& request);
    /// It raised nothing, though others of its source do.
    [[nodiscard]] bool went_unnoticed(const Request& request) const {
        return !request.raised() && sources_[request.source].raises;
    }
    void lose(const Request& request);
    void answer(const Waiting& request, CycleSpan pass);
    [[nodiscard]] Picoseconds time_at(Cycles cycle) const;

    std::deque<Request> posted_;

    std::vector<Source> sources_;
    /// Whether they find room depends on a pass that has not ended yet.
    std::deque<Request> undecided_;
    std::deque<Waiting> waiting_;
    std::deque<ClockSetting> clocks_;
    Cycles last_end_ = 0;
    bool has_passed_idly_ = false;
    /// A pass has taken a request that came while it was under way.
    bool has_waited_ = false;
    std::uint64_t unpaired_passes_ = 0;
};

} // namespace everycycle::analyzer
