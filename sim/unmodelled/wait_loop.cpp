#include "unmodelled/wait_loop.hpp"

#include <algorithm>

namespace everycycle::sim {

void record_passes(Trace& trace, std::span<const TraceEvent> events, Cycles ago, Cycles now, Cycles period,
                   Cycles passes) {
    if (events.empty()) {
        return;
    }
    if (!trace.keeps_together(events.size() + 1)) {
        trace.flush();
    }
    for (TraceEvent event : events) {
        event.cycle += ago;
        trace.record(event);
    }
    trace.record({.cycle = now + passes * period,
                  .to = static_cast<Address>(period),
                  .link = static_cast<Address>(passes - 1),
                  .kind = TraceKind::Repeat,
                  .number = static_cast<std::uint16_t>(events.size())});
}

void WaitLoop::advance_phase(Cycles now, std::uint64_t effects) {
    if (phase_ == Phase::Running) {
        phase_ = Phase::Recording;
        effects_ = effects;
        began_ = now;
        events_.clear();
        begin_pass();
    } else if (phase_ == Phase::Waiting) {
        if (effects != effects_) {
            give_up(now + pause_);
        }
    } else if (now != began_) {
        const Progress made = effects == effects_ ? progress() : Progress::Hopeless;
        if (made == Progress::Hopeless) {
            give_up(now + pause_);
            pause_ = std::min(pause_ * 2, longest_pause);
        } else if (made == Progress::CameBack) {
            phase_ = Phase::Waiting;
            period_ = now - began_;
            pause_ = shortest_pause;
        }
    }
}

Cycles WaitLoop::skip(Cycles now, Cycles until, Trace& trace) {
    // A read at the very end of a pass would see an event of that cycle.
    constexpr Cycles most_passes = 0xFFFF'FFFF;
    const Cycles passes = std::min((until - now - 1) / period_, most_passes);
    if (passes < 2) {
        return 0;
    }
    count_passes(passes);
    record_passes(trace, events_, now - began_, now, period_, passes);
    return passes * period_;
}

} // namespace everycycle::sim
