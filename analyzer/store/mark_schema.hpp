#pragma once

#include "report/names.hpp"
#include "run.hpp"

/// The part of the schema for marks and probes.
namespace everycycle::analyzer::store {

// In the order of their enums.
inline constexpr std::array<std::string_view, 5> probe_kind_names{"span", "entry", "return", "record_on", "record_off"};
inline constexpr std::array<std::string_view, 4> probe_change_names{"add", "kill", "record_on", "record_off"};

void counter_columns(auto& column, auto& counters) {
    column("instructions", counters.instructions);
    column("loads", counters.loads);
    column("stores", counters.stores);
    column("branches", counters.branches);
    column.prefixed("inclusive_", [&] {
        for (std::size_t cause = 0; cause < cause_count; ++cause) {
            column(cause_names[cause].key, counters.cycles.parts[cause]);
        }
    });
}

void mark_tables(auto& tables, auto& program, auto& profile) {
    tables.list("marks", program.marks, [](auto& column, auto& row) {
        column("address", row.address);
        column("begins", row.begins);
        column("region", row.region);
        column("file", row.file);
        column("line", row.line);
    });
    tables.list("unmatched_marks", profile.unmatched_marks, [](auto& column, auto& row) {
        column.choice("kind", row.kind, unmatched_kind_names);
        column("region", row.region);
        column("address", row.address);
        column("function", row.function);
        column("file", row.file);
        column("line", row.line);
        column("times", row.times);
    });
}

void probe_tables(auto& tables, auto& profile, auto& recipe) {
    tables.list("value_probes", profile.costs_by_value, [](auto& column, auto& row) {
        column("function", row.function);
        column("expression", row.expression);
        column("at_return", row.at_return);
        column("unread", row.unread);
    });
    tables.children("value_costs", profile.costs_by_value, &CostByValue::rows, [](auto& column, auto& row) {
        column("least", row.least);
        column("most", row.most);
        column("passes", row.passes);
        column("total", row.total);
        column("min", row.min);
        column("max", row.max);
    });
    tables.list("probe_changes", recipe.probe_changes, [](auto& column, auto& row) {
        column("cycle", row.cycle);
        column.choice("change", row.kind, probe_change_names);
        column("killed", row.index);
        column.choice("kind", row.probe.kind, probe_kind_names);
        column("name", row.probe.name);
        column("expression", row.probe.expression);
    });
    const auto address_column = [](auto& column, auto& address) { column("address", address); };
    tables.children(
        "probe_addresses", recipe.probe_changes, [](auto& row) -> auto& { return row.probe.addresses; },
        address_column);
    tables.children(
        "probe_ends", recipe.probe_changes, [](auto& row) -> auto& { return row.probe.ends; }, address_column);
}

} // namespace everycycle::analyzer::store
