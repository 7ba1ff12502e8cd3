#include "report/cells.hpp"
#include "report/outcome.hpp"
#include "report/sections.hpp"
#include "views/interrupt_rate.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

template <typename Item>
std::vector<const Item*> busiest(const std::vector<Item>& items, Figures Item::*figures, const ReportOptions& options) {
    std::vector<const Item*> ranked;
    for (const Item& item : items) {
        if (options.matches(item.name)) {
            ranked.push_back(&item);
        }
    }
    std::ranges::stable_sort(ranked, std::greater{}, [&](const Item* item) { return (item->*figures).total; });
    return ranked;
}

Cell spread_cell(const Figures& figures) {
    if (figures.passes == 0) {
        return no_cell();
    }
    Cell most = max_cell(figures);
    if (figures.min == figures.max) {
        return most;
    }
    return {fmt::format("{}/{}/{}", min_cell(figures).text, avg_cell(figures).text, most.text), most.value};
}

Cell rate_cell(std::optional<double> rate) { return rate ? Cell{format_short(*rate) + "/s", *rate} : no_cell(); }

} // namespace

Section tasks_section(const Run& run, const ReportOptions& options) {
    auto tasks = busiest(run.profile.tasks, &Task::running, options);
    Section section{.title = "Tasks",
                    .columns = {text_column("Task"), number_column("Switches"), number_column("Time"),
                                number_column("%"), bar_column(1), number_column("Longest run"),
                                number_column("Peak stack")},
                    .note = keep_first(tasks, options)};
    for (const Task* task : tasks) {
        const Figures& running = task->running;
        Cell longest = max_cell(running);
        longest.text += running.passes == 0 ? "" : " cycles";
        section.rows.push_back({{task->name},
                                short_cell(task->switches),
                                time_cell(running.time),
                                share_cell(running.total, run.profile.cycles),
                                bar_cell(running.total, tasks.front()->running.total),
                                longest,
                                bytes_cell(task->stack.bytes)});
    }
    return section;
}

Section interrupts_section(const Run& run, const ReportOptions& options) {
    auto interrupts = busiest(run.profile.interrupts, &Interrupt::duration, options);
    Section section{.title = "Interrupts (in cycles; min/avg/max where they differ)",
                    .columns = {text_column("Handler"), text_column("Source", 2), number_column("Count"),
                                number_column("Rate", 1), number_column("%"), number_column("Duration"),
                                number_column("Latency"), number_column("Jitter")},
                    .note = keep_first(interrupts, options)};
    for (const Interrupt* interrupt : interrupts) {
        const Figures& period = interrupt->period;
        section.rows.push_back({{interrupt->name},
                                {interrupt->source},
                                short_cell(interrupt->count),
                                rate_cell(rate_of(run.profile, *interrupt)),
                                share_cell(interrupt->duration.total, run.profile.cycles),
                                spread_cell(interrupt->duration),
                                spread_cell(interrupt->latency),
                                period.passes == 0 ? no_cell() : short_cell(period.max - period.min)});
    }
    return section;
}

Section system_section(const Run& run) {
    constexpr std::size_t shown_callers = 12;
    const SystemFigures& system = run.profile.system;
    Section section{.title = "System", .facts = {{"CPU load", fmt::format("{:.1f}%", 100 * system.load)}}};

    std::vector<std::string> path = path_names(run.profile, system.stack.path);
    if (path.size() > shown_callers) {
        path.erase(path.begin() + 1, path.end() - shown_callers + 1);
        path.front() = "...";
    }
    section.facts.push_back({"Peak stack", fmt::format("{}{}{}", format_bytes(system.stack.bytes),
                                                       path.empty() ? "" : " in ", fmt::join(path, " > "))});
    if (const auto& masked = system.longest_masked) {
        const Location start = Lookup(*run.program).locate(masked->address);
        section.facts.push_back(
            {"Masked", fmt::format("interrupts off for {} cycles at most, from {}", format_count(masked->cycles),
                                   describe_location(run.program->architecture, start))});
    }
    return section;
}

} // namespace everycycle::analyzer
