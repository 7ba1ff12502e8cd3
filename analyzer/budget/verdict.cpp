#include "budget/verdict.hpp"

#include "report/cells.hpp"
#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace everycycle::analyzer {
namespace {

/// With all digits, so that a narrow miss shows.
std::string amount_text(double amount, BudgetVerdict::Unit unit) {
    const auto whole = [&] {
        return amount == std::floor(amount) ? format_count(static_cast<std::uint64_t>(amount))
                                            : fmt::format("{:.2f}", amount);
    };
    switch (unit) {
    case BudgetVerdict::Unit::InCycles: return whole() + " cycles";
    case BudgetVerdict::Unit::InBytes: return whole() + " B";
    case BudgetVerdict::Unit::AsShare: return fmt::format("{:.4g}%", amount * 100);
    case BudgetVerdict::Unit::InSeconds: break;
    }
    return amount < 1e-3 ? fmt::format("{:g} µs", amount * 1e6)
           : amount < 1  ? fmt::format("{:g} ms", amount * 1e3)
                         : fmt::format("{:g} s", amount);
}

std::string junit_case(std::string_view suite, std::string_view name, std::string_view element,
                       std::string_view message) {
    const std::string text = markup_text(message);
    return fmt::format("    <testcase classname=\"{0}\" name=\"{1}\"><{2}{3}>{4}</{2}></testcase>\n",
                       markup_text(suite), markup_text(name), element,
                       element == "system-out" ? "" : fmt::format(" message=\"{}\"", text), text);
}

} // namespace

BudgetVerdict::Result BudgetVerdict::result() const {
    // Times come from a division, which must not turn a figure that just meets its limit into a breach.
    const double slack = unit == Unit::InSeconds || unit == Unit::AsShare ? limit * 1e-12 : 0;
    return !measured ? Result::Error : *measured > limit + slack ? Result::Exceeded : Result::Passed;
}

std::string BudgetVerdict::message() const {
    return measured ? fmt::format("{}, against a limit of {}", amount_text(*measured, unit), amount_text(limit, unit))
                    : error;
}

Section budget_section(std::span<const BudgetVerdict> verdicts) {
    constexpr std::array<const char*, 3> marks{"ok", "EXCEEDED", "ERROR"};
    Section section{.title = "Budget",
                    .columns = {text_column("Figure"), number_column("Measured"), number_column("Limit"), bar_column(1),
                                text_column("Result")}};
    for (const BudgetVerdict& verdict : verdicts) {
        const auto& measured = verdict.measured;
        section.rows.push_back({{verdict.name},
                                measured ? Cell{amount_text(*measured, verdict.unit), measured} : no_cell(),
                                {amount_text(verdict.limit, verdict.unit), verdict.limit},
                                {"", measured > 0.0 ? *measured / std::max(verdict.limit, *measured) : 0},
                                {marks[static_cast<std::size_t>(verdict.result())]}});
    }
    return section;
}

std::string to_junit(std::span<const BudgetVerdict> verdicts, std::string_view firmware, std::string_view failure) {
    constexpr std::array<std::string_view, 3> elements{"system-out", "failure", "error"};
    std::string cases = failure.empty() ? "" : junit_case(firmware, "run", "failure", failure);
    for (const BudgetVerdict& verdict : verdicts) {
        cases +=
            junit_case(firmware, verdict.name, elements[static_cast<std::size_t>(verdict.result())], verdict.message());
    }
    const int failed_runs = failure.empty() ? 0 : 1;
    const auto count = [&](BudgetVerdict::Result result) {
        return std::ranges::count(verdicts, result, &BudgetVerdict::result);
    };
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n{}  </testsuite>\n</testsuites>\n",
        markup_text(firmware), std::ssize(verdicts) + failed_runs, count(BudgetVerdict::Result::Exceeded) + failed_runs,
        count(BudgetVerdict::Result::Error), cases);
}

} // namespace everycycle::analyzer
