#include "machine/sample.hpp"

#include <cstring>

namespace everycycle::sim {

void record_sampled(Trace& trace, const TraceEvent& event, const Counters& counters) {
    const Sample sample = Sample::of(counters, event.cycle);
    *trace.room() = event;
    std::memcpy(static_cast<void*>(trace.room() + 1), &sample, sizeof sample);
    trace.commit(places_of(event.kind));
}

} // namespace everycycle::sim
