#pragma once

#include "machine/trace.hpp"

namespace everycycle::analyzer {

class OpenPasses;

/// Has the host fetch what lies some way behind this place of a batch. It is read once, and must not drive the tallies
/// out of the cache.
inline void read_ahead(const sim::TraceEvent* event) {
    constexpr std::uintptr_t lead = 64 * sizeof *event;
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(event) + lead), 0, 0);
}

/// Is shown the marks of a trace, and the end of each frame that it has asked for with `Frame::watch` or
/// `CallTree::watch_function`.
class PassWatcher {
public:
    virtual ~PassWatcher() = default;

    /// A mark, `Counted` or `Value`, where it lies in its batch. It may go on to others of these, and returns the
    /// last place that it took.
    virtual const sim::TraceEvent* observe(const sim::TraceEvent* event, const sim::TraceEvent* end,
                                           OpenPasses& running) = 0;
    /// Takes a mark and the next event if they are a whole pass, which no frame has a bearing on. Returns the first
    /// place that it left.
    virtual const sim::TraceEvent* take_plain_pass(const sim::TraceEvent* mark, const sim::TraceEvent* end,
                                                   OpenPasses& running) = 0;
    /// The top frame is about to go. It is `unwound` if a jump from one of its callees passes it by.
    virtual void end_frame(OpenPasses& passes, Cycles cycle, bool unwound) = 0;
    /// All its frames are about to go, and it will start afresh.
    virtual void abandon(OpenPasses& passes, Cycles cycle) = 0;
    virtual void change_clock(Cycles cycle, Hertz before, Hertz after) = 0;
};

} // namespace everycycle::analyzer
