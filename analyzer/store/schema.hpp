#pragma once

#include "report/names.hpp"
#include "run.hpp"
#include "store/load_schema.hpp"
#include "store/mark_schema.hpp"

/// Every table and column of a saved run, for writing and reading alike. docs/saved-runs.md explains them.
///
/// A run must open in every later release. So a change raises `format`, and what it adds stands under
/// `if (tables.format() >= N)`.
namespace everycycle::analyzer::store {

inline constexpr int format = 1;

// In the order of their enums.
inline constexpr std::array<std::string_view, 6> architecture_names{"unknown", "cortex-m", "arm7",
                                                                    "mcs51",   "mcs251",   "c166"};
inline constexpr std::array<std::string_view, 12> model_names{"cortex-m0", "cortex-m0plus", "cortex-m3",  "cortex-m4",
                                                              "cortex-m7", "cortex-m23",    "cortex-m33", "mcs51",
                                                              "arm7tdmi",  "mcs251",        "c167",       "c166s-v2"};
inline constexpr std::array<std::string_view, 3> row_kind_names{"code", "unspecified", "idle"};
inline constexpr std::array<std::string_view, 2> context_kind_names{"task", "interrupt"};
inline constexpr std::array<std::string_view, 3> watch_type_names{"unsigned", "signed", "float"};

inline constexpr auto name_column = [](auto& column, auto& name) { column("name", name); };

inline constexpr auto range_columns = [](auto& column, auto& range) {
    column("first_address", range.first);
    column("last_address", range.last);
};

void line_columns(auto& column, auto& source) {
    column("file", source.file);
    column("line", source.line);
}

void source_columns(auto& column, auto& source) {
    column.optional(source, [&](auto& held) { line_columns(column, held); });
}

inline constexpr auto location_columns = [](auto& column, auto& location) {
    column("address", location.address);
    column("function", location.function);
    column("file", location.file);
    column("line", location.line);
};

void figures_columns(auto& column, std::string_view prefix, auto& figures) {
    column.prefixed(prefix, [&] {
        column("total", figures.total);
        column("seconds", figures.time);
        column("passes", figures.passes);
        column("min", figures.min);
        column("max", figures.max);
        column("finished_total", figures.finished_total);
    });
}

void cause_columns(auto& column, auto& cycles) {
    for (std::size_t cause = 0; cause < cause_count; ++cause) {
        column(cause_names[cause].key, cycles.parts[cause]);
    }
}

void stack_columns(auto& column, auto& stack) {
    column("peak_stack", stack.bytes);
    column("peak_stack_path", stack.path);
}

void context_columns(auto& column, auto& context) {
    column.choice("context_kind", context.kind, context_kind_names);
    column("context", context.index);
}

void span_columns(auto& column, auto& span) {
    column("start_cycle", span.start);
    column("end_cycle", span.end);
}

void image_tables(auto& tables, auto& program) {
    tables.single("program", program, [](auto& column, auto& row) {
        column("path", row.path);
        column.choice("architecture", row.architecture, architecture_names);
        column("cpu", row.cpu);
        column("uses_fpu", row.uses_fpu);
        column("big_endian", row.big_endian);
        column("floating", row.floating);
        column("vector_table", row.vector_table);
    });
    tables.list("program_notes", program.notes, [](auto& column, auto& note) { column("text", note); });
    tables.list("segments", program.segments, [](auto& column, auto& row) {
        column("address", row.address);
        column("bytes", row.bytes);
    });
    tables.list("ram", program.ram, range_columns);
    tables.list("second_encoding", program.second_encoding, range_columns);
}

void symbol_tables(auto& tables, auto& program) {
    tables.list("program_modules", program.modules, [](auto& column, auto& row) { column("name", row.name); });
    tables.list("program_functions", program.functions, [](auto& column, auto& row) {
        column("name", row.name);
        column("entry", row.entry);
        column("module", row.module);
        source_columns(column, row.source);
    });
    tables.children("function_aliases", program.functions, &Function::aliases, name_column);
    tables.children("function_extents", program.functions, &Function::extents, range_columns);
    tables.list("symbols", program.symbols, [](auto& column, auto& row) {
        column("name", row.name);
        column("address", row.address);
        column("size", row.size);
    });
    tables.list("debug_files", program.debug_files, [](auto& column, auto& bytes) { column("bytes", bytes); });
}

void source_tables(auto& tables, auto& program) {
    tables.list("files", program.files, [](auto& column, auto& path) { column("path", path); });
    tables.packed("lines", program.lines, [](auto& column, auto& row) {
        range_columns(column, row.range);
        line_columns(column, row.source);
    });
    tables.packed("statements", program.statements, [](auto& column, auto& row) {
        column("address", row.address);
        line_columns(column, row.source);
        column("source_column", row.column);
        column("is_only_start", row.is_only_start);
    });
    tables.list("inlined_functions", program.inlined_functions, [](auto& column, auto& row) {
        column("name", row.name);
        source_columns(column, row.source);
    });
    tables.packed("inlined_code", program.inlined, [](auto& column, auto& row) {
        range_columns(column, row.range);
        column("function", row.function);
    });
}

void outcome_tables(auto& tables, auto& run) {
    tables.single("target", run.target, [](auto& column, auto& row) {
        column("name", row.name);
        column("core", row.core);
        column.choice("model", row.model, model_names);
        column("timing", row.timing);
        column("reason", row.reason);
        column("clock", row.clock.value);
        column("flash_bytes", row.flash_bytes);
        column("ram_bytes", row.ram_bytes);
    });
    tables.single("stop", run.stop, [](auto& column, auto& row) {
        column.choice("reason", row.reason, stop_reason_names);
        column("address", row.address);
        column("exit_code", row.exit_code);
        column("message", row.message);
    });
    tables.list("call_stack", run.call_stack, location_columns);
    tables.list("assumptions", run.assumptions, [](auto& column, auto& row) {
        column("text", row.text);
        column("register_name", row.register_name);
        column("register_address", row.address);
        column("value", row.value);
        column.optional(row.location, [&](auto& held) { location_columns(column, held); });
    });
}

void row_tables(auto& tables, std::string_view name, std::string_view histogram, auto& rows, bool counted = false) {
    tables.list(name, rows, [counted](auto& column, auto& row) {
        column.choice("kind", row.kind, row_kind_names);
        column("name", row.name);
        column("module", row.module);
        range_columns(column, row.addresses);
        column("calls", row.calls);
        figures_columns(column, "self_", row.self);
        figures_columns(column, "inclusive_", row.inclusive);
        figures_columns(column, "elapsed_", row.elapsed);
        cause_columns(column, row.causes);
        column("slowest_start", row.slowest_start);
        if (counted) {
            counter_columns(column, row.counters);
        }
    });
    tables.children(histogram, rows, &Row::histogram, [](auto& column, auto& bin) {
        column("least", bin.least);
        column("most", bin.most);
        column("passes", bin.passes);
    });
}

void code_tables(auto& tables, auto& profile) {
    row_tables(tables, "functions", "function_histograms", profile.functions);
    row_tables(tables, "modules", "module_histograms", profile.modules);
    row_tables(tables, "ranges", "range_histograms", profile.ranges);
    row_tables(tables, "regions", "region_histograms", profile.regions, true);
    tables.packed("instructions", profile.instruction_costs, [](auto& column, auto& row) {
        column("address", row.address);
        column("executions", row.executions);
        column("taken", row.taken);
        cause_columns(column, row.cycles);
    });
    tables.list("call_paths", profile.call_paths, [](auto& column, auto& row) {
        column("caller", row.caller);
        context_columns(column, row.context);
        column("function", row.function);
        column("calls", row.calls);
        column("self", row.self);
        column("inclusive", row.inclusive);
    });
}

void system_tables(auto& tables, auto& profile) {
    tables.single("run", profile, [](auto& column, auto& row) {
        column("cycles", row.cycles);
        column("instructions", row.instructions);
        column("seconds", row.seconds);
        column("unrecorded", row.unrecorded);
        column("cpu_load", row.system.load);
        stack_columns(column, row.system.stack);
        column.optional(row.system.longest_masked, [&](auto& held) {
            column("masked_cycles", held.cycles);
            column("masked_address", held.address);
        });
    });
    tables.list("tasks", profile.tasks, [](auto& column, auto& row) {
        column("name", row.name);
        column("idle", row.idle);
        column("switches", row.switches);
        figures_columns(column, "running_", row.running);
        stack_columns(column, row.stack);
    });
    tables.list("interrupts", profile.interrupts, [](auto& column, auto& row) {
        column("name", row.name);
        column("source", row.source);
        column("number", row.number);
        column("count", row.count);
        figures_columns(column, "duration_", row.duration);
        figures_columns(column, "period_", row.period);
        figures_columns(column, "latency_", row.latency);
    });
}

void timeline_tables(auto& tables, auto& timeline) {
    tables.single("timeline", timeline, [](auto& column, auto& row) {
        column("period", row.period);
        column("coarsened", row.coarsened);
    });
    tables.list("watches", timeline.watches, [](auto& column, auto& row) {
        column("name", row.name);
        column("address", row.address);
        column("bytes", row.bytes);
        column.choice("type", row.type, watch_type_names);
        column("bit_count", row.bit_count);
        column("first_bit", row.first_bit);
    });
    tables.list("slices", timeline.slices, [](auto& column, auto& row) {
        span_columns(column, row.cycles);
        column("start_seconds", row.start_time);
        column("end_seconds", row.end_time);
        column("instructions", row.instructions);
        cause_columns(column, row.causes);
    });
    tables.children("slice_contexts", timeline.slices, &TimeSlice::contexts, [](auto& column, auto& row) {
        context_columns(column, row.context);
        column("cycles", row.cycles);
        column("entries", row.entries);
        column("stack", row.stack);
    });
    tables.children("slice_functions", timeline.slices, &TimeSlice::busiest, [](auto& column, auto& row) {
        column("function", row.function);
        column("self", row.self);
    });
    tables.children("slice_values", timeline.slices, &TimeSlice::values,
                    [](auto& column, auto& value) { column("value", value); });
}

/// It follows all the others.
void call_table(auto& tables, auto& calls) {
    tables.packed("calls", calls, [](auto& column, auto& row) {
        column("in_interrupt", row.in_interrupt);
        column("context", row.context);
        column("depth", row.depth);
        span_columns(column, row.cycles);
        column("function", row.function);
    });
}

/// Without the folder for semihosting: replaying a file from elsewhere must not open the host's files. And without the
/// engine, which makes no difference.
void recipe_tables(auto& tables, auto& recipe) {
    tables.single("recipe", recipe, [](auto& column, auto& row) {
        column("target", row.board.target);
        column.optional(row.board.clock, [&](auto& rate) { column("clock", rate.value); });
        column("flash_wait", row.board.flash_wait);
        column("strict", row.board.strict);
        column("svd", row.board.svd);
        span_columns(column, row.span);
    });
    tables.list("stubs", recipe.board.stubs, [](auto& column, auto& row) {
        column("entry", row.entry);
        column("result", row.result);
        column("cost", row.cost);
    });
    tables.list("journal", recipe.journal, [](auto& column, auto& row) {
        column("inflated_size", row.inflated_size);
        column("bytes", row.bytes);
    });
}

void all_tables(auto& tables, auto& program, auto& run) {
    image_tables(tables, program);
    symbol_tables(tables, program);
    source_tables(tables, program);
    outcome_tables(tables, run);
    code_tables(tables, run.profile);
    system_tables(tables, run.profile);
    timeline_tables(tables, run.timeline);
    recipe_tables(tables, run.recipe);
    workload_tables(tables, run.recipe.workload);
    load_tables(tables, run.profile.load);
    mark_tables(tables, program, run.profile);
    probe_tables(tables, run.profile, run.recipe);
}

} // namespace everycycle::analyzer::store
