#pragma once

#include "budget/verdict.hpp"
#include "run.hpp"
#include "target/settings.hpp"

namespace everycycle::analyzer {

/// Limits on a run's figures, from a TOML file; docs/budgets.md lists them.
class Budget {
public:
    /// Throws InputError with the line.
    explicit Budget(const std::filesystem::path& file);

    /// Throws InputError for a function that the program lacks, so that no time is spent on the run.
    void check_names(const Program& program) const;
    /// One for each limit.
    [[nodiscard]] std::vector<BudgetVerdict> check(const Run& run) const;

private:
    Settings settings_;
};

} // namespace everycycle::analyzer
