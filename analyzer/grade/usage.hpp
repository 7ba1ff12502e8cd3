#pragma once

#include "budget/verdict.hpp"
#include "grade/weights.hpp"
#include "run.hpp"

namespace everycycle::analyzer {

/// How much of what is available a run took, at the worst place.
struct Usage {

    double share = 0;
    /// The figures behind it, in words.
    std::string basis;
    /// Over a limit that the user or the hardware sets.
    bool is_over_limit = share > 1;
};

/// A budget's limits say what is available. Where it has none, the chip and the interrupts' periods do. Empty if the
/// run says nothing about the indicator.
std::optional<Usage> usage_of(Indicator indicator, const Run& run, std::span<const BudgetVerdict> budget);

} // namespace everycycle::analyzer
