#pragma once

#include "profile/profile.hpp"

#include <span>

namespace everycycle::analyzer {

/// A node of a call tree: the sum of some call paths.
struct CallNode {
    /// One path whose figures count, and the path that the walk from it has come to. They differ only bottom-up.
    struct Link {
        std::uint32_t counted = 0;
        std::uint32_t reached = 0;
    };

    /// Set for a task or an interrupt, which is the top of a top-down tree and the end of a bottom-up one.
    std::optional<Context> context;
    /// Otherwise, the index into `Profile::functions`.
    std::uint32_t function = 0;
    std::uint64_t calls = 0;
    Cycles self = 0;
    Cycles inclusive = 0;
    std::vector<Link> links;

    /// The same in every profile of a run, and unique among siblings.
    [[nodiscard]] std::uint64_t key() const;
};

/// The call paths of a profile, which must outlive it, as trees. A level is worked out when it is asked for, since a
/// whole bottom-up tree is far larger than the paths. Each list is in the order of its keys.
class CallGraph {
public:
    explicit CallGraph(const Profile& profile);

    /// The roots of the top-down tree, which `callees` continues: `<idle>`, the tasks and the interrupts.
    [[nodiscard]] std::vector<CallNode> contexts() const;
    /// The roots of the bottom-up tree, which `callers` continues: each function that has run.
    [[nodiscard]] std::vector<CallNode> functions() const;
    /// One of those, with all its paths. It can be continued either way.
    [[nodiscard]] CallNode function(std::uint32_t index) const;

    [[nodiscard]] std::vector<CallNode> callees(const CallNode& node) const;
    /// Their figures are those of the root function, as far as it was reached through each of them.
    [[nodiscard]] std::vector<CallNode> callers(const CallNode& node) const;
    [[nodiscard]] bool has_callees(const CallNode& node) const;
    /// The keys that lead, top-down, to the path on which a function has most cycles. Empty if it has not run.
    [[nodiscard]] std::vector<std::uint64_t> heaviest_chain(std::uint32_t index) const;

private:
    class Sums;
    /// A path and all below it, as positions in a depth-first walk.
    struct Subtree {
        std::uint32_t first = 0;
        std::uint32_t size = 1;
    };

    [[nodiscard]] std::span<const std::uint32_t> paths_below(std::uint32_t path) const;

    const Profile* profile_;
    /// The paths that have a caller, in the order of their callers.
    std::vector<std::uint32_t> by_caller_;
    /// Where the callees of each path start in `by_caller_`, and at the end its size.
    std::vector<std::uint32_t> first_callee_;
    std::vector<Subtree> subtrees_;
};

std::string node_name(const Profile& profile, const CallNode& node);
/// "sensor (task)", or "SysTick (interrupt)".
std::string context_name(const Profile& profile, Context context);

} // namespace everycycle::analyzer
