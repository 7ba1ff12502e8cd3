#pragma once

#include "session.hpp"
#include "session/probes.hpp"

#include <numeric>

namespace everycycle::analyzer {

/// A session on the fuzzed firmware, rid of what the last input left. That would slow every later input, and make a
/// finding depend on those before it.
inline Session& fresh_session() {
    // Memory, maps and the journal cannot be taken back, and a new session costs as much as many inputs.
    constexpr unsigned most_uses = 500;
    static std::optional<Session> session;
    static unsigned uses = 0;
    if (uses++ % most_uses == 0) {
        return session.emplace(SessionOptions{.firmware = {EVERYCYCLE_FUZZED_FIRMWARE}, .limit = Cycles{500}});
    }
    const auto all_of = [](std::size_t count) {
        std::vector<std::size_t> indexes(count);
        std::iota(indexes.begin(), indexes.end(), 0);
        return indexes;
    };
    session->probes().kill(all_of(session->probes().list().size()));
    session->probes().record(true);
    session->kill_ranges(all_of(session->ranges().size()));
    session->set_breakpoints({});
    session->reset();
    return *session;
}

} // namespace everycycle::analyzer
