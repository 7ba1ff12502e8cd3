#pragma once

#include "report/table.hpp"

#include <array>
#include <span>
#include <string_view>

namespace everycycle::analyzer {

struct BudgetVerdict {
    /// `Error`: the figure could not be measured, which is never a pass.
    enum class Result : std::uint8_t { Passed, Exceeded, Error };
    enum class Unit : std::uint8_t { InCycles, InSeconds, InBytes, AsShare };

    static constexpr std::array<std::string_view, 3> result_names{"passed", "exceeded", "error"};
    static constexpr std::array<std::string_view, 4> unit_names{"cycles", "seconds", "bytes", "share"};

    /// As in the file: "functions.parse.inclusive".
    std::string name;
    Unit unit = Unit::InCycles;
    double limit = 0;
    std::optional<double> measured;
    /// Why nothing was measured, with the file and line.
    std::string error;

    [[nodiscard]] Result result() const;
    /// "401 cycles, against a limit of 400 cycles", or the error.
    [[nodiscard]] std::string message() const;
};

Section budget_section(std::span<const BudgetVerdict> verdicts);
/// A test case for each verdict. `failure` is how the firmware failed, if it did, and is a test case too.
std::string to_junit(std::span<const BudgetVerdict> verdicts, std::string_view firmware, std::string_view failure);

} // namespace everycycle::analyzer
