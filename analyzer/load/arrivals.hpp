#pragma once

#include "load/workload.hpp"

#include <array>
#include <random>

namespace everycycle::analyzer {

/// Later than any run lasts.
inline constexpr Picoseconds no_time = Picoseconds::max();

/// -ln(fraction / 2^64) in units of 2^-32. A host's own logarithm may differ from another's in the last place.
std::uint64_t minus_log(std::uint64_t fraction);

/// The times of a stimulus's requests. They are worked out in integers, so they are the same on every host.
class Arrivals {
public:
    /// The stimulus must outlive it. Each name has a sequence of its own, which another rate only stretches.
    Arrivals(const Stimulus& stimulus, std::uint32_t seed);

    /// `no_time` after the last.
    Picoseconds next();

private:
    /// With the mean `interval`.
    Picoseconds exponential_gap();

    const Stimulus* stimulus_;
    std::mt19937_64 random_;
    /// Worked out several at a time, so that the host overlaps their long chains of steps.
    std::array<std::uint64_t, 32> logarithms_{};
    std::uint64_t made_ = 0;
    Picoseconds last_;
};

/// Stays at the greatest time rather than overflow.
inline Picoseconds later_by(Picoseconds time, Picoseconds gap) {
    return time + std::min(gap, Picoseconds::max() - time);
}

} // namespace everycycle::analyzer
