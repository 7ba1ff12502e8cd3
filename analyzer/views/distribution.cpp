#include "views/distribution.hpp"

#include <algorithm>
#include <numeric>

namespace everycycle::analyzer {

Percentile percentile(const Row& row, unsigned percent) {
    const Figures& figures = row.inclusive;
    const std::uint64_t rank = (figures.passes * percent + 99) / 100;
    std::uint64_t so_far = 0;
    for (const HistogramBin& bin : row.histogram) {
        so_far += bin.passes;
        if (so_far >= rank && rank < figures.passes) {
            const Cycles least = std::max(bin.least, figures.min);
            const Cycles most = std::min(bin.most, figures.max);
            return {std::midpoint(least, most), least == most};
        }
    }
    return {figures.max, true};
}

std::vector<HistogramBin> even_bins(std::span<const HistogramBin> histogram, unsigned columns) {
    if (histogram.empty()) {
        return {};
    }
    const Cycles least = histogram.front().least;
    Cycles width = (histogram.back().most - least) / columns + 1;
    for (const HistogramBin& bin : histogram) {
        width = std::max(width, bin.most - bin.least + 1);
    }
    std::vector<HistogramBin> bins((histogram.back().most - least) / width + 1);
    for (std::size_t index = 0; index < bins.size(); ++index) {
        bins[index] = {least + index * width, least + (index + 1) * width - 1};
    }
    for (const HistogramBin& bin : histogram) {
        bins[(std::midpoint(bin.least, bin.most) - least) / width].passes += bin.passes;
    }
    return bins;
}

} // namespace everycycle::analyzer
