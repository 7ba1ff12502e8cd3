#pragma once

#include "profile/profile.hpp"

#include <span>

namespace everycycle::analyzer {

struct Percentile {
    Cycles cycles = 0;
    /// Otherwise it is the middle of a bin.
    bool exact = false;

    bool operator==(const Percentile&) const = default;
};

/// The shortest inclusive pass that `percent` of the passes do not exceed. The row must have a histogram.
Percentile percentile(const Row& row, unsigned percent);

/// The histogram in at most `columns` bins of one width, from its least to its most, empty ones included. They are no
/// narrower than its own, each of which counts where its middle lies.
std::vector<HistogramBin> even_bins(std::span<const HistogramBin> histogram, unsigned columns);

} // namespace everycycle::analyzer
