#pragma once

#include "profile/profile.hpp"

#include <map>
#include <utility>

namespace everycycle::analyzer {

struct CallEdge {
    std::uint64_t calls = 0;
    Cycles inclusive = 0;
};

/// By caller and callee, as indexes into `Profile::functions`.
inline std::map<std::pair<std::uint32_t, std::uint32_t>, CallEdge> call_edges(const Profile& profile) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, CallEdge> edges;
    for (const CallPath& path : profile.call_paths) {
        if (path.caller) {
            CallEdge& edge = edges[{profile.call_paths[*path.caller].function, path.function}];
            edge.calls += path.calls;
            edge.inclusive += path.inclusive;
        }
    }
    return edges;
}

} // namespace everycycle::analyzer
