#include "budget/budget.hpp"

#include "budget/measures.hpp"
#include "command/quantities.hpp"
#include "machine/error.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer {
namespace {

struct Limit {
    const BudgetMeasure& measure;
    /// The table of the function, range, interrupt or task, or else "system".
    const Settings& subject;
    BudgetVerdict verdict;
};

/// Gives an InputError from `work` the setting's file and line.
auto on_line_of(const Settings& setting, const auto& work) {
    try {
        return work();
    } catch (const InputError& error) {
        setting.fail(error.what());
    }
}

BudgetVerdict read_limit(const Settings& setting, BudgetMeasure::Kind kind) {
    using Unit = BudgetVerdict::Unit;
    if (kind == BudgetMeasure::Kind::Size) {
        return {.unit = Unit::InBytes, .limit = static_cast<double>(setting.bytes())};
    }
    if (kind == BudgetMeasure::Kind::Share) {
        if (!setting.is_text()) {
            setting.fail("expected a percentage in quotes, such as \"60%\"");
        }
        return {.unit = Unit::AsShare, .limit = on_line_of(setting, [&] { return parse_percentage(setting.text()); })};
    }
    const Duration duration = setting.is_text() ? on_line_of(setting, [&] { return parse_duration(setting.text()); })
                                                : Duration(Cycles{setting.number()});
    if (const auto* cycles = std::get_if<Cycles>(&duration)) {
        return {.unit = Unit::InCycles, .limit = static_cast<double>(*cycles)};
    }
    return {.unit = Unit::InSeconds, .limit = Seconds(std::get<Picoseconds>(duration)).count()};
}

std::vector<Limit> limits_in(const Settings& file) {
    std::vector<Limit> limits;
    for (const BudgetMeasure& measure : budget_measures()) {
        const bool named = measure.table != "system";
        for (const Settings& subject : named ? file.entries(measure.table) : file.items(measure.table)) {
            if (const Settings* setting = subject.find(measure.key)) {
                limits.push_back({measure, subject, read_limit(*setting, measure.kind)});
                limits.back().verdict.name =
                    fmt::format("{}.{}{}", measure.table, named ? subject.key() + "." : "", measure.key);
            }
        }
    }
    return limits;
}

} // namespace

Budget::Budget(const std::filesystem::path& file) : settings_(Settings::load(file)) {
    const bool empty = limits_in(settings_).empty();
    settings_.reject_unknown_keys();
    if (empty) {
        settings_.fail("the file sets no limit");
    }
}

void Budget::check_names(const Program& program) const {
    const Lookup lookup(program);
    for (const Settings& function : settings_.entries("functions")) {
        on_line_of(function, [&] { return lookup.function(function.key()).entry; });
    }
}

std::vector<BudgetVerdict> Budget::check(const Run& run) const {
    const Lookup lookup(*run.program);
    std::vector<BudgetVerdict> verdicts;
    for (const Limit& limit : limits_in(settings_)) {
        BudgetVerdict& verdict = verdicts.emplace_back(limit.verdict);
        try {
            const Measured measured = on_line_of(limit.subject, [&] {
                return limit.measure.take({run, lookup, limit.subject.key()});
            });
            verdict.measured = verdict.unit == BudgetVerdict::Unit::InSeconds ? measured.time.count() : measured.amount;
        } catch (const InputError& error) {
            verdict.error = error.what();
        }
    }
    return verdicts;
}

} // namespace everycycle::analyzer
