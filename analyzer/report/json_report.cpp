#include "report/instruction_json.hpp"
#include "report/json.hpp"
#include "report/load_json.hpp"
#include "report/names.hpp"
#include "report/outcome.hpp"
#include "report/region_json.hpp"
#include "report/sections.hpp"
#include "report/text.hpp"
#include "views/call_graph.hpp"
#include "views/interrupt_rate.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

// Members are assigned one by one, since the library's braced lists cost several times as much.
Json spread_json(const Figures& figures, Json json = object_for(3)) {
    const bool any = figures.passes != 0;
    json["min"] = any ? Json(figures.min) : Json();
    json["max"] = any ? Json(figures.max) : Json();
    json["avg"] = any ? Json(figures.average()) : Json();
    return json;
}

Json figures_json(const Figures& figures) {
    Json json = object_for(5);
    json["total"] = figures.total;
    json = spread_json(figures, std::move(json));
    json["seconds"] = figures.time.count();
    return json;
}

Json causes_json(const ByCause<Cycles>& cycles) {
    Json json = object_for(cause_count);
    for (std::size_t cause = 0; cause < cause_count; ++cause) {
        json[std::string(cause_names[cause].key)] = cycles.parts[cause];
    }
    return json;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json location_json(const Location& location, Json json = Json::object()) {
    json["address"] = location.address;
    json["function"] = text_or_null(location.function);
    json["file"] = text_or_null(location.file);
    json["line"] = location.file.empty() ? Json() : Json(location.line);
    return json;
}

Json row_json(const Row& row, Part part) {
    const auto address = [&](Address value) { return row.kind == RowKind::Code ? Json(value) : Json(); };
    Json json = object_for(10);
    json["name"] = row.name;
    if (part == Part::Functions) {
        json["module"] = row.module;
        json["address"] = address(row.addresses.first);
    } else if (part == Part::Ranges) {
        json["start"] = address(row.addresses.first);
        json["end"] = address(row.addresses.last);
    } else if (part == Part::Regions) {
        json["begins_at"] = text_or_null(row.module);
    }
    json[part == Part::Ranges || part == Part::Regions ? "count" : "calls"] = row.calls;
    json["self"] = figures_json(row.self);
    json["inclusive"] = figures_json(row.inclusive);
    json["elapsed"] = figures_json(row.elapsed);
    json["causes"] = causes_json(row.causes);
    if (part == Part::Regions) {
        json["counters"] = {{"instructions", row.counters.instructions},
                            {"loads", row.counters.loads},
                            {"stores", row.counters.stores},
                            {"branches", row.counters.branches},
                            {"causes", causes_json(row.counters.cycles)}};
    }
    return json;
}

Json grade_json(const Grade& grade, Json json = Json::object()) {
    json["grade"] = grade.parts.empty() ? Json() : Json(grade.name());
    json["score"] = grade.parts.empty() ? Json() : Json(grade.score);
    Json& indicators = json["indicators"] = Json::array();
    for (const Grade::Part& part : grade.parts) {
        indicators.push_back({{"name", indicator_keys[static_cast<std::size_t>(part.indicator)]},
                              {"used", part.usage.share},
                              {"score", part.score},
                              {"weight", part.weight},
                              {"contribution", part.contribution()},
                              {"basis", part.usage.basis}});
    }
    return json;
}

/// Builds the parts of a report.
class JsonParts {
public:
    JsonParts(const Run& run, const ReportOptions& options)
        : run_(run), profile_(run.profile), options_(options), lookup_(*run.program) {}

    [[nodiscard]] Json operator()(Part part) const {
        switch (part) {
        case Part::Functions:
        case Part::Causes: return rows(profile_.functions, Part::Functions);
        case Part::Modules: return rows(profile_.modules, part);
        case Part::Ranges: return rows(profile_.ranges, part);
        case Part::Regions: return rows(profile_.regions, part);
        case Part::Unmatched: return unmatched_json(profile_);
        case Part::Values: return values_json(profile_, options_);
        case Part::Instructions: return instructions();
        case Part::Calls:
        case Part::Callers: return call_paths();
        case Part::Source: return each(matching_lines(run_, options_), &JsonParts::line);
        case Part::Coverage: return each(coverage_by_file(matching_lines(run_, options_)), &JsonParts::coverage);
        case Part::Tasks: return each(profile_.tasks, &JsonParts::task);
        case Part::Interrupts: return each(profile_.interrupts, &JsonParts::interrupt);
        case Part::System: return system();
        case Part::Load: return load_json(profile_.load);
        case Part::Diagnosis: return each(matching_diagnoses(run_, options_), &JsonParts::diagnosis);
        case Part::Grade: return grade_json(grade_of(run_, options_.weights, options_.budget));
        case Part::Assumptions: break;
        }
        return each(run_.assumptions, &JsonParts::assumption);
    }

private:
    template <typename Item>
    [[nodiscard]] Json each(const std::vector<Item>& items, Json (JsonParts::*describe)(const Item&) const) const {
        Json list = Json::array();
        for (const Item& item : items) {
            list.push_back((this->*describe)(item));
        }
        return list;
    }

    [[nodiscard]] Json diagnosis(const Diagnosis& diagnosis) const {
        return {{"name", profile_.functions[diagnosis.evidence.function].name},
                {"bottleneck", diagnosis.name()},
                {"probability", diagnosis.probability},
                {"cycles_at_stake", diagnosis.at_stake()},
                {"evidence", diagnosis.finding()},
                {"remedy", diagnosis.remedy()}};
    }

    [[nodiscard]] Json rows(const std::vector<Row>& all, Part part) const {
        Json list = Json::array();
        for (const Row* row : ranked_rows(all, options_)) {
            list.push_back(row_json(*row, part));
        }
        // A script can count on this row, even where it took no time.
        for (const Row& row : all) {
            if (row.kind == RowKind::Unspecified && row.self.total == 0 && options_.matches(row.name)) {
                list.push_back(row_json(row, part));
            }
        }
        return list;
    }

    [[nodiscard]] Json instructions() const {
        Json list = Json::array();
        for (const InstructionCost& cost : profile_.instruction_costs) {
            const std::string_view name = owner_name(lookup_, cost.address);
            if (options_.matches(name)) {
                Json& json = list.emplace_back(object_for(6));
                json["address"] = cost.address;
                json["function"] = name;
                json["executions"] = cost.executions;
                json["taken"] = cost.taken;
                json["cycles"] = cost.cycles.total();
                json["causes"] = causes_json(cost.cycles);
            }
        }
        return list;
    }

    [[nodiscard]] Json call_paths() const {
        Json list = Json::array();
        for (const CallPath& path : profile_.call_paths) {
            Json& json = list.emplace_back();
            json["id"] = list.size() - 1;
            json["caller"] = or_null(path.caller);
            json["context"] = context_name(profile_, path.context);
            json["function"] = profile_.functions[path.function].name;
            json["calls"] = path.calls;
            json["self"] = path.self;
            json["inclusive"] = path.inclusive;
        }
        return list;
    }

    [[nodiscard]] Json line(const LineCost& line) const {
        Json json;
        json["file"] = run_.program->files[line.source.file];
        json["line"] = line.source.line;
        json["executions"] = line.executions;
        json["cycles"] = line.cycles.total();
        json["causes"] = causes_json(line.cycles);
        return json;
    }

    [[nodiscard]] Json coverage(const Coverage& file) const {
        return {{"file", run_.program->files[file.file]}, {"lines", file.lines}, {"lines_run", file.lines_run}};
    }

    [[nodiscard]] double share(Cycles cycles) const {
        return profile_.cycles == 0 ? 0 : static_cast<double>(cycles) / static_cast<double>(profile_.cycles);
    }

    [[nodiscard]] Json task(const Task& task) const {
        return {{"name", task.name},
                {"idle", task.idle},
                {"cycles", task.running.total},
                {"seconds", task.running.time.count()},
                {"share", share(task.running.total)},
                {"switches", task.switches},
                {"longest_run", task.running.passes == 0 ? Json() : Json(task.running.max)},
                {"peak_stack", task.stack.bytes},
                {"peak_stack_path", path_names(profile_, task.stack.path)}};
    }

    [[nodiscard]] Json interrupt(const Interrupt& interrupt) const {
        const Figures& period = interrupt.period;
        const std::optional<double> rate = rate_of(profile_, interrupt);
        return {{"name", interrupt.name},
                {"source", interrupt.source},
                {"number", interrupt.number},
                {"count", interrupt.count},
                {"rate", rate ? Json(*rate) : Json()},
                {"share", share(interrupt.duration.total)},
                {"duration", figures_json(interrupt.duration)},
                {"latency", spread_json(interrupt.latency)},
                {"period", spread_json(period)},
                {"jitter", period.passes == 0 ? Json() : Json(period.max - period.min)}};
    }

    [[nodiscard]] Json system() const {
        const SystemFigures& system = profile_.system;
        const auto& masked = system.longest_masked;
        return {{"cpu_load", system.load},
                {"peak_stack", system.stack.bytes},
                {"peak_stack_path", path_names(profile_, system.stack.path)},
                {"longest_masked",
                 masked ? location_json(lookup_.locate(masked->address), {{"cycles", masked->cycles}}) : Json()}};
    }

    [[nodiscard]] Json assumption(const Assumption& assumption) const {
        return {{"text", assumption.text},
                {"register", text_or_null(assumption.register_name)},
                {"address", or_null(assumption.address)},
                {"value", or_null(assumption.value)},
                {"location", assumption.location ? location_json(*assumption.location) : Json()}};
    }

    const Run& run_;
    const Profile& profile_;
    const ReportOptions& options_;
    Lookup lookup_;
};

Json stop_json(const Run& run) {
    Json json = location_json(run.call_stack.empty() ? Location{run.stop.address} : run.call_stack.front(),
                              {{"reason", name_of(run.stop.reason)},
                               {"exit_code", or_null(run.stop.exit_code)},
                               {"message", describe_stop(run)}});
    Json& stack = json["call_stack"] = Json::array();
    for (const Location& location : run.call_stack) {
        stack.push_back(location_json(location));
    }
    return json;
}

Json verdict_json(const BudgetVerdict& verdict) {
    return {{"name", verdict.name},
            {"result", BudgetVerdict::result_names[static_cast<std::size_t>(verdict.result())]},
            {"measured", or_null(verdict.measured)},
            {"limit", verdict.limit},
            {"unit", BudgetVerdict::unit_names[static_cast<std::size_t>(verdict.unit)]},
            {"message", verdict.message()}};
}

/// Collects JSON objects as rows. A nested member's column is named "self_total".
class CsvTable {
public:
    void add_row(const Json& object) {
        rows_.emplace_back();
        next_column_ = 0;
        add_value("", object);
    }

    [[nodiscard]] std::string text() {
        std::string out = fmt::format("{}\n", fmt::join(columns_, ","));
        for (auto& row : rows_) {
            row.resize(columns_.size());
            out += fmt::format("{}\n", fmt::join(row, ","));
        }
        return rows_.empty() ? "" : out;
    }

private:
    void add_value(const std::string& name, const Json& value) {
        if (value.is_object()) {
            for (const auto& [key, member] : value.items()) {
                add_value(name.empty() ? key : fmt::format("{}_{}", name, key), member);
            }
        } else if (value.is_array()) {
            field(name) = csv_field(fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), " > ")));
        } else {
            field(name) = value.is_string() ? csv_field(value.get<std::string>()) : value.is_null() ? "" : value.dump();
        }
    }

    std::string& field(const std::string& name) {
        // Rows of one part have their members in one order, so the search is seldom needed.
        if (next_column_ >= columns_.size() || columns_[next_column_] != name) {
            next_column_ = std::ranges::find(columns_, name) - columns_.begin();
        }
        if (next_column_ == columns_.size()) {
            columns_.push_back(name);
        }
        rows_.back().resize(columns_.size());
        return rows_.back()[next_column_++];
    }

    std::vector<std::string> columns_;
    std::vector<std::vector<std::string>> rows_;
    std::size_t next_column_ = 0;
};

} // namespace

void write_json(const Run& run, const ReportOptions& options, const TextSink& write) {
    const JsonParts part(run, options);
    const TargetSummary& target = run.target;
    Json json = object_for(32);
    json["format"] = json_format;
    json["firmware"] = run.program->path.string();
    json["target"] = {{"name", target.name},
                      {"core", target.core},
                      {"timing", target.timing},
                      {"reason", target.reason},
                      {"clock", target.clock.value}};
    json["stop"] = stop_json(run);
    json["cycles"] = run.profile.cycles;
    json["instructions"] = run.profile.instructions;
    json["seconds"] = run.profile.seconds.count();
    json["unrecorded_cycles"] = run.profile.unrecorded;
    json["functions"] = part(Part::Functions);
    json["modules"] = part(Part::Modules);
    json["ranges"] = part(Part::Ranges);
    json["regions"] = part(Part::Regions);
    json["unmatched_marks"] = part(Part::Unmatched);
    json["costs_by_value"] = part(Part::Values);
    json["interrupts"] = part(Part::Interrupts);
    json["tasks"] = part(Part::Tasks);
    json["system"] = part(Part::System);
    json["load"] = part(Part::Load);
    json["assumptions"] = part(Part::Assumptions);
    for (const BudgetVerdict& verdict : options.budget) {
        json["budgets"].push_back(verdict_json(verdict));
    }
    for (const auto& [asked, key] : {std::pair{Part::Calls, "call_paths"},
                                     {Part::Callers, "call_paths"},
                                     {Part::Source, "lines"},
                                     {Part::Coverage, "coverage"},
                                     {Part::Diagnosis, "diagnoses"},
                                     {Part::Grade, "grade"}}) {
        if (std::ranges::count(options.parts, asked) != 0) {
            json[key] = part(asked);
        }
    }
    write(members_one_row_a_line(json));
    write_instruction_costs(run, options, write);
    write("\n}\n");
}

std::string to_json(const Run& run, const ReportOptions& options) {
    std::string whole;
    write_json(run, options, [&whole](std::string_view piece) { whole += piece; });
    return whole;
}

std::string to_json(std::span<const GradedRun> ranking) {
    Json json{{"format", json_format}, {"runs", Json::array()}};
    for (const auto& [name, grade] : ranking) {
        json["runs"].push_back(grade_json(grade, {{"name", name}}));
    }
    return one_row_a_line(json);
}

std::string to_csv(const Run& run, const ReportOptions& options) {
    const JsonParts rows_of(run, options);
    CsvTable table;
    for (const Part part : options.parts.empty() ? std::vector{Part::Functions} : options.parts) {
        const Json rows = rows_of(part);
        for (const Json& row : rows.is_array() ? rows : Json::array({rows})) {
            if (options.parts.size() <= 1) {
                table.add_row(row);
            } else {
                Json labelled{{"part", part_names[static_cast<std::size_t>(part)]}};
                labelled.update(row);
                table.add_row(labelled);
            }
        }
    }
    return table.text();
}

} // namespace everycycle::analyzer
