#include "views/flame.hpp"

#include <algorithm>

namespace everycycle::analyzer {

Flame lay_out_flame(const CallGraph& tree, std::span<const std::uint64_t> zoom, unsigned columns) {
    Flame flame;
    std::optional<std::size_t> zoomed;
    std::vector<CallNode> level = tree.contexts();
    std::erase_if(level, [](const CallNode& root) { return !root.context; });
    for (const CallNode& node : level) {
        flame.width += node.inclusive;
    }
    const auto add_frame = [&flame](CallNode node, std::optional<std::size_t> parent, Cycles start) {
        flame.frames.push_back({std::move(node), parent, parent ? flame.frames[*parent].depth + 1 : 0, start});
    };
    for (const std::uint64_t key : zoom) {
        const auto node = std::ranges::find(level, key, &CallNode::key);
        if (node == level.end()) {
            break;
        }
        flame.width = node->inclusive;
        add_frame(std::move(*node), zoomed, 0);
        zoomed = flame.frames.size() - 1;
        level = tree.callees(flame.frames.back().node);
    }

    const Cycles narrowest = std::max<Cycles>(flame.width / std::max(columns, 1U), 1);
    const auto add_level = [&](std::vector<CallNode> nodes, std::optional<std::size_t> parent) {
        Cycles start = parent ? flame.frames[*parent].start : 0;
        for (CallNode& node : nodes) {
            const Cycles width = node.inclusive;
            if (width >= narrowest) {
                add_frame(std::move(node), parent, start);
            }
            start += width;
        }
    };
    std::size_t next = flame.frames.size();
    add_level(std::move(level), zoomed);
    for (; next < flame.frames.size(); ++next) {
        add_level(tree.callees(flame.frames[next].node), next);
    }
    return flame;
}

Cycles cycles_under(const Profile& profile, const std::vector<bool>& marked) {
    Cycles cycles = 0;
    std::vector<bool> under;
    for (const CallPath& path : profile.call_paths) {
        under.push_back(marked[path.function] || (path.caller && under[*path.caller]));
        cycles += under.back() ? path.self : 0;
    }
    return cycles;
}

} // namespace everycycle::analyzer
