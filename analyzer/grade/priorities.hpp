#pragma once

#include <cstddef>
#include <vector>

namespace everycycle::analyzer {

/// Row i, column j: how many times as much i matters as j.
using PairwiseMatrix = std::vector<std::vector<double>>;

/// What Saaty's analytic hierarchy process makes of pairwise comparisons.
struct Priorities {
    /// The principal eigenvector, scaled to add up to 1.
    std::vector<double> weights;
    /// 0 if the comparisons agree with each other, and about 1 if they are random.
    double consistency_ratio = 0;
};

/// Takes up to seven things.
Priorities priorities_of(const PairwiseMatrix& comparisons);

} // namespace everycycle::analyzer
