#include "report/cells.hpp"
#include "report/sections.hpp"
#include "views/call_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

/// Deeper levels are numbered instead.
constexpr std::size_t deepest_indent = 16;

Section call_table(std::string title) {
    return {.title = std::move(title),
            .columns = {text_column("Function"), number_column("Calls"), number_column("Inclusive"), number_column("%"),
                        bar_column(1), number_column("Self")}};
}

void add_call_row(Section& section, const Profile& profile, const CallNode& node, std::size_t depth) {
    const std::string indent = std::string(2 * std::min(depth, deepest_indent), ' ') +
                               (depth > deepest_indent ? fmt::format("{}: ", depth) : "");
    section.rows.push_back({{indent + node_name(profile, node)},
                            node.context || node.calls == 0 ? no_cell() : short_cell(node.calls),
                            short_cell(node.inclusive),
                            share_cell(node.inclusive, profile.cycles),
                            bar_cell(node.inclusive, profile.cycles),
                            short_cell(node.self)});
}

std::vector<CallNode> heaviest_first(std::vector<CallNode> nodes, Cycles CallNode::*weight = &CallNode::inclusive) {
    std::ranges::stable_sort(nodes, std::greater{}, weight);
    return nodes;
}

/// The inclusive cycles that a path needs to be among the rows.
Cycles least_shown(const Profile& profile, const ReportOptions& options) {
    if (!options.rows || profile.call_paths.size() <= *options.rows || !options.filter.empty()) {
        return 0;
    }
    std::vector<Cycles> weights(profile.call_paths.size());
    std::ranges::transform(profile.call_paths, weights.begin(), &CallPath::inclusive);
    const auto last = weights.begin() + static_cast<std::ptrdiff_t>(*options.rows - 1);
    std::ranges::nth_element(weights, last, std::greater{});
    return *last;
}

} // namespace

Section calls_section(const Run& run, const ReportOptions& options) {
    const Profile& profile = run.profile;
    const CallGraph graph(profile);
    std::vector<CallNode> roots = options.filter.empty() ? graph.contexts() : graph.functions();
    std::erase_if(roots, [&](const CallNode& node) { return !options.matches(node_name(profile, node)); });

    Section section = call_table("Call tree, in cycles");
    const Cycles least = least_shown(profile, options);
    std::vector<std::pair<CallNode, std::size_t>> pending;
    const auto push_level = [&](std::vector<CallNode> nodes, std::size_t depth) {
        nodes = heaviest_first(std::move(nodes));
        std::ranges::reverse(nodes);
        for (CallNode& node : nodes) {
            if (node.inclusive >= least) {
                pending.emplace_back(std::move(node), depth);
            } else {
                section.note =
                    fmt::format("Paths under {} cycles are left out (--all lists them)", format_count(least));
            }
        }
    };
    for (push_level(std::move(roots), 0); !pending.empty();) {
        const auto [node, depth] = std::move(pending.back());
        pending.pop_back();
        add_call_row(section, profile, node, depth);
        push_level(graph.callees(node), depth + 1);
    }
    return section;
}

Section callers_section(const Run& run, const ReportOptions& options) {
    const Profile& profile = run.profile;
    const CallGraph graph(profile);
    std::vector<CallNode> functions =
        heaviest_first(graph.functions(), options.measure == Measure::Self ? &CallNode::self : &CallNode::inclusive);
    std::erase_if(functions, [&](const CallNode& node) {
        return profile.functions[node.function].kind == RowKind::Idle || !options.matches(node_name(profile, node));
    });
    Section section = call_table("Functions, each with the share of its cycles for each caller");
    section.note = keep_first(functions, options);
    for (const CallNode& function : functions) {
        add_call_row(section, profile, function, 0);
        for (const CallNode& caller : heaviest_first(graph.callers(function))) {
            add_call_row(section, profile, caller, 1);
        }
    }
    return section;
}

} // namespace everycycle::analyzer
