#include "views/call_graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace everycycle::analyzer {

namespace {

/// Resetting the figures leaves paths without any.
bool has_figures(const CallPath& path) { return path.calls > 0 || path.inclusive > 0; }

} // namespace

/// Adds links up into nodes.
class CallGraph::Sums {
public:
    explicit Sums(const CallGraph& tree) : paths_(tree.profile_->call_paths), subtrees_(tree.subtrees_) {}

    void add_to_function(CallNode::Link link) { add({.function = paths_[link.reached].function}, link); }
    void add_to_context(CallNode::Link link) { add({.context = paths_[link.reached].context}, link); }

    std::vector<CallNode> take() {
        std::vector<CallNode> nodes;
        nodes.reserve(nodes_.size());
        for (auto& [key, node] : nodes_) {
            add_inclusive(node);
            nodes.push_back(std::move(node));
        }
        return nodes;
    }

private:
    void add(const CallNode& empty, CallNode::Link link) {
        const CallPath& path = paths_[link.counted];
        if (has_figures(path)) {
            CallNode& node = nodes_.try_emplace(empty.key(), empty).first->second;
            node.calls += path.calls;
            node.self += path.self;
            node.links.push_back(link);
        }
    }

    /// Recursion puts one path of a node below another, whose inclusive holds it already.
    void add_inclusive(CallNode& node) const {
        std::ranges::sort(node.links, {}, [this](CallNode::Link link) { return subtrees_[link.counted].first; });
        std::uint32_t covered = 0;
        for (const CallNode::Link link : node.links) {
            if (const Subtree subtree = subtrees_[link.counted]; subtree.first >= covered) {
                node.inclusive += paths_[link.counted].inclusive;
                covered = subtree.first + subtree.size;
            }
        }
    }

    std::span<const CallPath> paths_;
    std::span<const Subtree> subtrees_;
    std::map<std::uint64_t, CallNode> nodes_;
};

std::uint64_t CallNode::key() const {
    return context ? (static_cast<std::uint64_t>(context->kind) + 1) << 32 | context->index : function;
}

CallGraph::CallGraph(const Profile& profile)
    : profile_(&profile), first_callee_(profile.call_paths.size() + 1), subtrees_(profile.call_paths.size()) {
    const std::vector<CallPath>& paths = profile.call_paths;
    for (const CallPath& path : paths) {
        if (path.caller) {
            ++first_callee_[*path.caller];
        }
    }
    std::partial_sum(first_callee_.begin(), first_callee_.end(), first_callee_.begin());
    by_caller_.resize(first_callee_.back());
    for (auto path = static_cast<std::uint32_t>(paths.size()); path-- > 0;) {
        if (const auto caller = paths[path].caller) {
            by_caller_[--first_callee_[*caller]] = path;
            subtrees_[*caller].size += subtrees_[path].size;
        }
    }
    std::uint32_t next_root = 0;
    for (std::uint32_t path = 0; path < paths.size(); ++path) {
        Subtree& subtree = subtrees_[path];
        if (!paths[path].caller) {
            subtree.first = std::exchange(next_root, next_root + subtree.size);
        }
        std::uint32_t next = subtree.first + 1;
        for (const std::uint32_t callee : paths_below(path)) {
            subtrees_[callee].first = std::exchange(next, next + subtrees_[callee].size);
        }
    }
}

std::vector<CallNode> CallGraph::contexts() const {
    Sums sums(*this);
    for (std::uint32_t path = 0; path < profile_->call_paths.size(); ++path) {
        const CallPath& root = profile_->call_paths[path];
        if (profile_->functions[root.function].kind == RowKind::Idle) {
            sums.add_to_function({path, path});
        } else if (!root.caller) {
            sums.add_to_context({path, path});
        }
    }
    std::vector<CallNode> nodes = sums.take();
    for (CallNode& node : nodes) {
        node.self = node.context ? 0 : node.self;
    }
    return nodes;
}

std::vector<CallNode> CallGraph::functions() const {
    Sums sums(*this);
    for (std::uint32_t path = 0; path < profile_->call_paths.size(); ++path) {
        sums.add_to_function({path, path});
    }
    return sums.take();
}

CallNode CallGraph::function(std::uint32_t index) const {
    Sums sums(*this);
    for (std::uint32_t path = 0; path < profile_->call_paths.size(); ++path) {
        if (profile_->call_paths[path].function == index) {
            sums.add_to_function({path, path});
        }
    }
    std::vector<CallNode> nodes = sums.take();
    return nodes.empty() ? CallNode{.function = index} : std::move(nodes.front());
}

std::vector<CallNode> CallGraph::callees(const CallNode& node) const {
    Sums sums(*this);
    for (const CallNode::Link& link : node.links) {
        for (const std::uint32_t path : node.context ? std::span(&link.reached, 1) : paths_below(link.reached)) {
            sums.add_to_function({path, path});
        }
    }
    return sums.take();
}

std::vector<CallNode> CallGraph::callers(const CallNode& node) const {
    if (node.context) {
        return {};
    }
    Sums sums(*this);
    for (const CallNode::Link link : node.links) {
        if (const auto caller = profile_->call_paths[link.reached].caller) {
            sums.add_to_function({link.counted, *caller});
        } else {
            sums.add_to_context(link);
        }
    }
    return sums.take();
}

bool CallGraph::has_callees(const CallNode& node) const {
    const auto counts = [this](std::uint32_t path) { return has_figures(profile_->call_paths[path]); };
    return node.context || std::ranges::any_of(node.links, [&](auto link) {
               return std::ranges::any_of(paths_below(link.reached), counts);
           });
}

std::vector<std::uint64_t> CallGraph::heaviest_chain(std::uint32_t index) const {
    const std::vector<CallPath>& paths = profile_->call_paths;
    const CallNode node = function(index);
    if (node.links.empty()) {
        return {};
    }
    const auto heaviest =
        std::ranges::max(node.links, {}, [&](auto link) { return paths[link.counted].inclusive; }).counted;
    std::vector<std::uint64_t> keys;
    for (std::optional path = heaviest; path; path = paths[*path].caller) {
        keys.push_back(paths[*path].function);
    }
    if (profile_->functions[index].kind != RowKind::Idle) {
        keys.push_back(CallNode{.context = paths[heaviest].context}.key());
    }
    std::ranges::reverse(keys);
    return keys;
}

std::span<const std::uint32_t> CallGraph::paths_below(std::uint32_t path) const {
    return std::span(by_caller_).subspan(first_callee_[path], first_callee_[path + 1] - first_callee_[path]);
}

std::string node_name(const Profile& profile, const CallNode& node) {
    return node.context ? context_name(profile, *node.context) : profile.functions[node.function].name;
}

std::string context_name(const Profile& profile, Context context) {
    return context.kind == Context::Kind::Task ? profile.tasks[context.index].name + " (task)"
                                               : profile.interrupts[context.index].source + " (interrupt)";
}

} // namespace everycycle::analyzer
