#pragma once

#include "profile/timeline.hpp"

#include <span>

namespace everycycle::analyzer {

/// A figure for each slice of a timeline.
struct Chart {
    enum class Scale : std::uint8_t { Share, PerSecond, Bytes, Number };

    std::string name;
    Scale scale = Scale::Number;
    std::vector<std::optional<double>> values;
};

/// CPU load, instructions per cycle, stalls, interrupt rate and stack depth, then the watched variables. The second
/// and the third are of the cycles that were not slept; a stall is any cause but execution.
std::vector<Chart> charts_of(const Timeline& timeline, const Profile& profile);
/// The share of each slice that a task or an interrupt had.
Chart lane_of(const Timeline& timeline, const Profile& profile, Context context);
std::string format_value(Chart::Scale scale, double value);

/// The index of the slice that holds the cycle, or of the nearest one. There must be a slice, here and below.
std::size_t slice_at(std::span<const TimeSlice> slices, Cycles cycle);
/// Between the ends of a slice, time is taken to pass evenly.
Seconds time_at(std::span<const TimeSlice> slices, double cycle);
double cycle_at(std::span<const TimeSlice> slices, Seconds time);

} // namespace everycycle::analyzer
