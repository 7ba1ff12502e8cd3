#include "commands/commands.hpp"
#include "machine/error.hpp"
#include "store/store.hpp"
#include "terminal/streams.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::cli {

ExitStatus execute(const GradeCommand& command) {
    const OutputOptions& output = command.output;
    const auto budget = output.budget ? std::optional<analyzer::Budget>(*output.budget) : std::nullopt;
    std::vector<analyzer::GradedRun> ranking;
    for (const std::string& path : command.saved) {
        const analyzer::Run run = analyzer::open_run(path);
        const auto verdicts = budget ? budget->check(run) : std::vector<analyzer::BudgetVerdict>{};
        ranking.push_back({path, grade_of(run, output.report.weights, verdicts)});
        if (ranking.back().grade.parts.empty()) {
            throw InputError(fmt::format("{} has no figure with a known limit; give limits with --budget", path));
        }
    }
    std::ranges::stable_sort(ranking, &analyzer::Grade::is_better_than, &analyzer::GradedRun::grade);
    if (output.format == Format::Json) {
        write_output(to_json(ranking));
    } else {
        print_document({ranking.size() == 1 ? grade_section(ranking.front().grade) : ranking_section(ranking)}, output);
    }
    return ExitStatus::Success;
}

} // namespace everycycle::cli
