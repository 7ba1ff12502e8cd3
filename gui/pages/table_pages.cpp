#include "pages/table_pages.hpp"

#include "pages/table_page.hpp"
#include "program/architecture.hpp"
#include "program/text.hpp"
#include "report/outcome.hpp"
#include "report/units.hpp"
#include "views/interrupt_rate.hpp"
#include "views/line_costs.hpp"
#include "widgets/text.hpp"

#include <fmt/format.h>

namespace everycycle::gui {
namespace {

/// The entry of the function in which a task or a handler starts.
auto start_of_context(const ProfilePtr& profile, analyzer::Context::Kind kind) {
    return [profile, kind](Item item) -> std::optional<Address> {
        for (const analyzer::CallPath& path : profile->call_paths) {
            const analyzer::Row& row = profile->functions[path.function];
            if (path.context == analyzer::Context{kind, static_cast<std::uint32_t>(item)} &&
                row.kind == analyzer::RowKind::Code) {
                return row.addresses.first;
            }
        }
        return std::nullopt;
    };
}

std::string path_of_peak(const analyzer::Profile& profile, const analyzer::StackPeak& peak) {
    std::string text;
    for (auto path = peak.path; path; path = profile.call_paths[*path].caller) {
        text += (text.empty() ? "" : " ← ") + profile.functions[profile.call_paths[*path].function].name;
    }
    return text;
}

QString system_summary(const Workspace& workspace) {
    const ProfilePtr profile = workspace.profile();
    const analyzer::SystemFigures& system = profile->system;
    QString text = qt(fmt::format("CPU load {:.1f}%  ·  Peak of the main stack {}", 100 * system.load,
                                  analyzer::format_bytes(system.stack.bytes)));
    if (const auto& masked = system.longest_masked) {
        const analyzer::Location place = workspace.lookup().locate(masked->address);
        text += QString("  ·  Interrupts masked for %1 at most, from %2")
                    .arg(Pace(*profile)(masked->cycles).worded(workspace.unit()),
                         qt(analyzer::describe_location(workspace.program().architecture, place)));
    }
    return text;
}

TableContent tasks_content(const Workspace& workspace) {
    const ProfilePtr profile = workspace.profile();
    const auto task = [profile](Item item) -> const analyzer::Task& { return profile->tasks[item]; };
    const auto figure = [&](const char* title, const char* help, Statistic which) {
        return amount_column(title, help, workspace.unit(),
                             [=](Item item) { return statistic(task(item).running, which); });
    };
    std::vector<Column> columns{
        text_column("Task", 20, [=](Item item) { return task(item).name; }),
        share_column("CPU", "Without interrupts and sleep", profile->cycles, profile->cycles,
                     [=](Item item) { return task(item).running.total; }),
        figure("Total", "Without interrupts and sleep", Statistic::Total),
        count_column("Switches", "How often it was switched to", [=](Item item) { return task(item).switches; }),
        figure("Longest", "Its longest run from one switch to the next", Statistic::Max),
        count_column("Stack", "Its peak, in bytes", [=](Item item) { return task(item).stack.bytes; }),
        text_column("Stack peak in", 0, [=](Item item) { return path_of_peak(*profile, task(item).stack); })};
    return {{std::move(columns), all_items(profile->tasks.size())},
            start_of_context(profile, analyzer::Context::Kind::Task),
            system_summary(workspace),
            [=](Item item) { return qt("Its stack peaked in " + path_of_peak(*profile, task(item).stack)); }};
}

TableContent interrupts_content(const Workspace& workspace) {
    const ProfilePtr profile = workspace.profile();
    const auto interrupt = [profile](Item item) -> const analyzer::Interrupt& { return profile->interrupts[item]; };
    const auto figure = [&](const char* title, const char* help, analyzer::Figures analyzer::Interrupt::*of,
                            Statistic which) {
        return amount_column(title, help, workspace.unit(),
                             [=](Item item) { return statistic(interrupt(item).*of, which); });
    };
    const auto rate = [=](Item item) { return analyzer::rate_of(*profile, interrupt(item)); };
    const auto rate_text = [=](Item item) {
        const std::optional<double> known = rate(item);
        return known ? qt(analyzer::format_short(*known) + "/s") : QString();
    };
    const auto jitter = [=](Item item) {
        const analyzer::Figures& period = interrupt(item).period;
        return period.passes > 0 ? std::optional(Pace(period)(period.max - period.min)) : std::nullopt;
    };
    std::vector<Column> columns{
        text_column("Handler", 0,
                    [=](Item item) { return interrupt(item).name + " (" + interrupt(item).source + ")"; }),
        share_column("CPU", "Without the interrupts nested in it", profile->cycles, profile->cycles,
                     [=](Item item) { return interrupt(item).duration.total; }),
        count_column("Count", "Entries", [=](Item item) { return interrupt(item).count; }),
        {"Rate", "Entries in a second", 10, rate_text, [=](Item item) { return rate(item).value_or(-1); }},
        figure("Avg", "Its mean duration", &analyzer::Interrupt::duration, Statistic::Average),
        figure("Max", "Its longest duration", &analyzer::Interrupt::duration, Statistic::Max),
        amount_column("Jitter", "The longest period less the shortest", workspace.unit(), jitter),
        figure("Lat. min", "Latency: from the request to the handler's first instruction",
               &analyzer::Interrupt::latency, Statistic::Min),
        figure("Lat. avg", "The mean latency", &analyzer::Interrupt::latency, Statistic::Average),
        figure("Lat. max", "The longest latency", &analyzer::Interrupt::latency, Statistic::Max)};
    columns[1].width = 16;
    return {{std::move(columns), all_items(profile->interrupts.size())},
            start_of_context(profile, analyzer::Context::Kind::Interrupt),
            system_summary(workspace)};
}

TableContent coverage_content(const Workspace& workspace) {
    const auto program = workspace.snapshot()->run.program;
    const auto files = std::make_shared<const std::vector<analyzer::Coverage>>(
        analyzer::coverage_by_file(*program, *workspace.profile()));
    constexpr std::uint64_t parts = 1'000'000;
    std::vector<Column> columns{
        text_column("File", 24,
                    [=](Item item) { return std::string(analyzer::base_name(program->files[(*files)[item].file])); }),
        share_column("Covered", "Lines that ran, of those that have code", parts, parts,
                     [=](Item item) { return parts * (*files)[item].lines_run / (*files)[item].lines; }),
        count_column("Ran", "Lines of which an instruction ran", [=](Item item) { return (*files)[item].lines_run; }),
        count_column("Lines", "Lines that have code", [=](Item item) { return (*files)[item].lines; }),
        text_column("Path", 0, [=](Item item) { return program->files[(*files)[item].file]; })};
    const auto first_code = [=](Item item) {
        return std::ranges::find(program->lines, (*files)[item].file, [](const auto& row) { return row.source.file; })
            ->range.first;
    };
    return {{std::move(columns), all_items(files->size())}, first_code};
}

TableContent assumptions_content(const Workspace& workspace) {
    const SnapshotPtr& snapshot = workspace.snapshot();
    const analyzer::Architecture architecture = workspace.program().architecture;
    const auto assumption = [snapshot](Item item) -> const analyzer::Assumption& {
        return snapshot->run.assumptions[item];
    };
    const auto register_of = [=](Item item) {
        const analyzer::Assumption& each = assumption(item);
        return each.register_name.empty() && each.address ? analyzer::format_address(architecture, *each.address)
                                                          : each.register_name;
    };
    std::vector<Column> columns{
        text_column("Assumed", 0, [=](Item item) { return assumption(item).text; }),
        text_column("Register", 16, register_of),
        text_column(
            "Value", 13,
            [=](Item item) { return assumption(item).value ? fmt::format("0x{:X}", *assumption(item).value) : ""; }),
        text_column("Where", 34, [=](Item item) {
            return assumption(item).location ? describe_location(architecture, *assumption(item).location) : "";
        })};
    const auto code = [=](Item item) {
        return assumption(item).location ? std::optional(assumption(item).location->address) : std::nullopt;
    };
    const analyzer::TargetSummary& target = snapshot->run.target;
    return {{std::move(columns), all_items(snapshot->run.assumptions.size())},
            code,
            qt(fmt::format("Target {} ({}): {}\nTiming: {}", target.name, target.core, target.reason, target.timing)),
            [=](Item item) { return qt(assumption(item).text); }};
}

TableContent call_stack_content(const Workspace& workspace) {
    const SnapshotPtr& snapshot = workspace.snapshot();
    const auto frame = [snapshot](Item item) -> const analyzer::Location& { return snapshot->run.call_stack[item]; };
    const auto address = [=](Item item) {
        return analyzer::format_address(snapshot->run.program->architecture, frame(item).address);
    };
    const auto line = [=](Item item) {
        return frame(item).file.empty() ? ""
                                        : fmt::format("{}:{}", analyzer::base_name(frame(item).file), frame(item).line);
    };
    std::vector<Column> columns{text_column("Function", 0, [=](Item item) { return frame(item).function; }),
                                text_column("Line", 0, line), text_column("Address", 13, address)};
    return {{std::move(columns), all_items(workspace.running() ? 0 : snapshot->run.call_stack.size())},
            [=](Item item) { return frame(item).address; }};
}

TableContent registers_content(const Workspace& workspace) {
    const SnapshotPtr& snapshot = workspace.snapshot();
    const auto value = [snapshot](Item item) { return snapshot->registers[item].value; };
    const int digits = analyzer::traits_of(workspace.program().architecture).register_digits;
    const auto is_pc = [snapshot](Item item) { return snapshot->registers[item].name == "PC"; };
    std::vector<Column> columns{
        text_column("Register", 0, [=](Item item) { return std::string(snapshot->registers[item].name); }),
        text_column("Hex", 0,
                    [=, &workspace](Item item) {
                        return is_pc(item) ? workspace.address_text(value(item))
                                           : fmt::format("0x{:0{}X}", value(item), digits);
                    }),
        count_column("Decimal", {},
                     [=](Item item) { return is_pc(item) ? std::nullopt : std::optional(value(item)); })};
    columns.back().width = 0;
    return {{std::move(columns), all_items(snapshot->registers.size())}};
}

} // namespace

Page* tasks_page(Workspace& workspace) {
    return new TablePage(workspace, "tasks", tasks_content, 1, "Nothing has run yet.");
}

Page* interrupts_page(Workspace& workspace) {
    return new TablePage(workspace, "interrupts", interrupts_content, 1, "No interrupt has been taken.");
}

Page* coverage_page(Workspace& workspace) {
    return new TablePage(workspace, "coverage", coverage_content, 2, "The firmware file has no source lines.");
}

Page* assumptions_page(Workspace& workspace) {
    return new TablePage(workspace, "assumptions", assumptions_content, -1,
                         "Nothing had to be assumed about the hardware.");
}

Page* call_stack_page(Workspace& workspace) {
    return new TablePage(workspace, "call stack", call_stack_content, -1,
                         "The call stack is shown while the target stands still.");
}

Page* registers_page(Workspace& workspace) {
    return new TablePage(workspace, "registers", registers_content, -1,
                         "Registers are shown while loaded firmware stands still.");
}

} // namespace everycycle::gui
