#pragma once

#include "views/call_graph.hpp"

namespace everycycle::analyzer {

/// A box of a flame graph. Its width is the node's inclusive.
struct FlameFrame {
    CallNode node;
    /// Index of the frame that it hangs from.
    std::optional<std::size_t> parent;
    std::uint32_t depth = 0;
    Cycles start = 0;
};

struct Flame {
    /// Each after its parent.
    std::vector<FlameFrame> frames;
    /// The cycles that the whole width stands for. The frames that lead to the zoom have more.
    Cycles width = 0;
};

/// Lays out what lies under the chain of node keys in `zoom`, as far as that chain exists, and leaves out the frames
/// that are narrower than one of `columns` equal parts of the width. Sleep is left out too.
Flame lay_out_flame(const CallGraph& tree, std::span<const std::uint64_t> zoom, unsigned columns);

/// The cycles spent in or below the functions that are marked, each cycle once. `marked` follows `Profile::functions`.
Cycles cycles_under(const Profile& profile, const std::vector<bool>& marked);

} // namespace everycycle::analyzer
