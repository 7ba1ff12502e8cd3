#pragma once

#include "profile/profiler.hpp"

namespace everycycle::analyzer {

/// Adds call paths, tasks, interrupts and the system's figures to a profile that has its rows. `open_self` has the
/// self cycles of the open passes on each path of the tracker's tree.
void add_context_figures(Profile& profile, Tracker& tracker, std::span<const Cycles> open_self,
                         const Observation& observation);

} // namespace everycycle::analyzer
