#include "export/export.hpp"
#include "program/text.hpp"
#include "report/sections.hpp"
#include "views/call_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {

std::string to_folded_stacks(const Run& run) {
    const Profile& profile = run.profile;
    std::string out;
    for (std::uint32_t index = 0; index < profile.call_paths.size(); ++index) {
        const CallPath& path = profile.call_paths[index];
        if (path.self == 0) {
            continue;
        }
        std::vector<std::string> frames = path_names(profile, index);
        const bool only_task = path.context.kind == Context::Kind::Task && profile.tasks.size() == 1;
        if (!only_task && profile.functions[path.function].kind != RowKind::Idle) {
            frames.insert(frames.begin(), context_name(profile, path.context));
        }
        for (std::string& frame : frames) {
            frame = printable(frame);
            // Rust's array types hold the separator.
            std::ranges::replace(frame, ';', ',');
        }
        out += fmt::format("{} {}\n", fmt::join(frames, ";"), path.self);
    }
    return out;
}

} // namespace everycycle::analyzer
