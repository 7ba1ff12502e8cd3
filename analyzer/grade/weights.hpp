#pragma once

#include "target/settings.hpp"

#include <array>

namespace everycycle::analyzer {

/// The first three are the group `time`, the others the group `memory`.
enum class Indicator : std::uint8_t { CpuLoad, Latency, Deadline, Stack, Flash, Ram };
inline constexpr std::array<std::string_view, 6> indicator_keys{"cpu_load", "latency", "deadline",
                                                                "stack",    "flash",   "ram"};

/// By `Indicator`. They add up to 1.
using Weights = std::array<double, indicator_keys.size()>;

/// From the built-in comparisons with those of `file` laid over them; docs/grade.md gives its form. Throws InputError
/// with the line, also for comparisons that contradict each other.
Weights read_weights(const Settings& file);
Weights default_weights();

} // namespace everycycle::analyzer
