#include "views/distribution.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

constexpr std::array<HistogramBin, 4> hundred_passes{{{10, 10, 50}, {12, 12, 48}, {40, 40, 1}, {128, 131, 1}}};

TEST(Distribution, PercentilesGoByNearestRank) {
    Row row{.inclusive = {.passes = 100, .min = 10, .max = 130},
            .histogram = {hundred_passes.begin(), hundred_passes.end()}};
    EXPECT_EQ(percentile(row, 50), (Percentile{10, true}));
    EXPECT_EQ(percentile(row, 51), (Percentile{12, true}));
    EXPECT_EQ(percentile(row, 99), (Percentile{40, true}));
    EXPECT_EQ(percentile(row, 100), (Percentile{130, true}));
    row.histogram.back().passes += 100;
    row.inclusive.passes += 100;
    EXPECT_EQ(percentile(row, 99), (Percentile{129, false}));
}

TEST(Distribution, EvenBinsKeepEveryPass) {
    EXPECT_THAT(even_bins(hundred_passes, 4),
                testing::ElementsAre(HistogramBin{10, 40, 99}, HistogramBin{41, 71, 0}, HistogramBin{72, 102, 0},
                                     HistogramBin{103, 133, 1}));
    EXPECT_THAT(even_bins(std::span(hundred_passes).last(1), 4), testing::ElementsAre(HistogramBin{128, 131, 1}));
    EXPECT_THAT(even_bins(std::span(hundred_passes).first(1), 4), testing::ElementsAre(HistogramBin{10, 10, 50}));
}

} // namespace
} // namespace everycycle::analyzer
