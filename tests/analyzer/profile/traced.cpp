#include "analyzer/profile/traced.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <sstream>

namespace everycycle::analyzer {
namespace {

Program made_up_program(std::string_view functions, Architecture architecture) {
    Program program{.architecture = architecture};
    std::istringstream words{std::string{functions}};
    for (std::string word; words >> word;) {
        const std::size_t at = word.find('@');
        const std::string name = at == std::string::npos ? "app" : word.substr(at + 1);
        const std::uint32_t module = std::ranges::find(program.modules, name, &Module::name) - program.modules.begin();
        if (module == program.modules.size()) {
            program.modules.push_back({name});
        }
        const Address entry = Traced::first_function + program.functions.size() * Traced::function_size;
        program.functions.push_back(
            {word.substr(0, at), {}, entry, {{entry, entry + Traced::function_size - 1}}, module});
    }
    return program;
}

} // namespace

Traced::Traced(std::string_view functions, Architecture architecture)
    : program(made_up_program(functions, architecture)),
      profiler(program, 0, {first_function, architecture == Architecture::Mcs51 ? 7U : 1000U}, {1000}) {}

Address Traced::address(std::string_view text) const {
    const std::size_t plus = text.find('+');
    const auto function = std::ranges::find(program.functions, text.substr(0, plus), &Function::name);
    if (function == program.functions.end()) {
        return std::stoul(std::string{text});
    }
    return function->entry + (plus == std::string_view::npos ? 0 : std::stoul(std::string{text.substr(plus)}));
}

Traced& Traced::play(std::string_view events) {
    using enum sim::TraceKind;
    static const std::map<std::string, sim::TraceKind> kinds{
        {"call", Call},          {"return", Return},        {"jump", Jump},
        {"fall", FallThrough},   {"enter", ExceptionEntry}, {"latency", ExceptionLatency},
        {"exit", ExceptionExit}, {"sleep", Sleep},          {"wake", Wake},
        {"mask", Mask},          {"unmask", Unmask},        {"clock", ClockChange},
        {"repeat", Repeat},      {"reset", Reset},          {"load", StackLoad}};
    std::string text{events};
    std::ranges::replace(text, ';', '\n');
    std::istringstream lines{text};
    std::vector<sim::TraceEvent> trace;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words{line + " 0 0 0 0"};
        sim::TraceEvent event;
        std::string kind, to, link;
        if (words >> event.cycle >> kind >> to >> event.sp >> link >> event.number) {
            event.kind = kinds.at(kind);
            event.to = address(to);
            event.link = address(link);
            trace.push_back(event);
        }
    }
    profiler.consume(trace);
    return *this;
}

void Traced::add_range(Cycles cycle, std::string_view pc, std::string name, std::string_view first,
                       std::string_view last) {
    profiler.add_range({std::move(name), {address(first), address(last)}});
    profiler.apply_ranges(cycle, address(pc), observation.costs);
}

const Profile& Traced::stop(Cycles cycle) {
    observation.cycle = cycle;
    profile = profiler.profile(observation);
    expect_every_cycle_once(profile);
    return profile;
}

std::string Traced::function(std::string_view name) const { return text_of(row_named(profile.functions, name)); }
std::string Traced::module(std::string_view name) const { return text_of(row_named(profile.modules, name)); }
std::string Traced::range(std::string_view name) const { return text_of(row_named(profile.ranges, name)); }

std::string Traced::paths() const {
    std::vector<std::string> names;
    std::vector<std::string> lines;
    for (const CallPath& path : profile.call_paths) {
        names.push_back((path.caller ? names.at(*path.caller) + ">" : "") + profile.functions[path.function].name);
        lines.push_back(fmt::format("{} {} {}", names.back(), path.calls, path.self));
    }
    return fmt::to_string(fmt::join(lines, ", "));
}

std::string Traced::tasks() const {
    std::vector<std::string> lines;
    lines.reserve(profile.tasks.size());
    for (const Task& task : profile.tasks) {
        lines.push_back(fmt::format("{} {} {}", task.name, task.switches, text_of(task.running)));
    }
    return fmt::to_string(fmt::join(lines, ", "));
}

std::string Traced::callers() const {
    std::vector<std::string> names;
    for (const Caller& caller : profiler.callers(100)) {
        names.push_back(profile.functions[caller.function].name);
    }
    return fmt::to_string(fmt::join(names, " "));
}

std::string text_of(const Figures& figures) {
    return figures.passes == 0 ? std::to_string(figures.total)
                               : fmt::format("{} {}..{}", figures.total, figures.min, figures.max);
}

std::string text_of(const Row& row) {
    return fmt::format("{} self {} inclusive {}", row.calls, text_of(row.self), text_of(row.inclusive));
}

const Row& row_named(const std::vector<Row>& rows, std::string_view name) {
    return rows.at(std::ranges::find(rows, name, &Row::name) - rows.begin());
}

void expect_every_cycle_once(const Profile& profile) {
    const auto sum = [](const auto& items, auto cycles_of) {
        Cycles total = 0;
        for (const auto& item : items) {
            total += cycles_of(item);
        }
        return total;
    };
    for (const auto* rows : {&profile.functions, &profile.modules, &profile.ranges}) {
        EXPECT_EQ(sum(*rows, [](const Row& row) { return row.self.total; }), profile.cycles);
        EXPECT_TRUE(std::ranges::all_of(*rows, [&](const Row& row) { return row.self.total <= profile.cycles; }));
    }
    EXPECT_EQ(sum(profile.call_paths, [](const CallPath& path) { return path.self; }), profile.cycles);
    EXPECT_EQ(sum(profile.tasks, [](const Task& task) { return task.running.total; }) +
                  sum(profile.interrupts, [](const Interrupt& interrupt) { return interrupt.duration.total; }) +
                  profile.functions.back().self.total,
              profile.cycles);
}

} // namespace everycycle::analyzer
