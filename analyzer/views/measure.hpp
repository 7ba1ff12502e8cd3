#pragma once

#include "profile/profile.hpp"

#include <algorithm>
#include <span>

namespace everycycle::analyzer {

enum class Measure : std::uint8_t { Self, Inclusive, Elapsed };

inline const Figures& figures_of(const Row& row, Measure measure) {
    return measure == Measure::Self ? row.self : measure == Measure::Inclusive ? row.inclusive : row.elapsed;
}

/// The length of one of the cycles that make up a total. It is a mean only where the clock changed among them.
inline Seconds cycle_time(Cycles total, Seconds time) {
    return total == 0 ? Seconds{0} : time / static_cast<double>(total);
}

inline Cycles cycles_awake(const Profile& profile) { return profile.cycles - profile.functions.back().self.total; }

/// The costs of those instructions in the range that have run.
inline std::span<const InstructionCost> costs_within(const Profile& profile, AddressRange range) {
    const std::vector<InstructionCost>& costs = profile.instruction_costs;
    const auto first = std::ranges::lower_bound(costs, range.first, {}, &InstructionCost::address);
    return {first, std::ranges::upper_bound(first, costs.end(), range.last, {}, &InstructionCost::address)};
}

} // namespace everycycle::analyzer
