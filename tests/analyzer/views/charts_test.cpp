#include "views/charts.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

using testing::ElementsAre;

/// A second at 100 Hz, of which a fifth is slept, then half a second at 200 Hz, all of it slept.
class ChartsTest : public testing::Test {
protected:
    static constexpr Context worker{Context::Kind::Task, 0};
    static constexpr Context idler{Context::Kind::Task, 1};
    static constexpr Context tick{Context::Kind::Interrupt, 0};

    Profile profile{.tasks = {{.name = "worker"}, {.name = "idle", .idle = true}},
                    .interrupts = {{.source = "SysTick"}}};
    Timeline timeline{
        .watches = {{.name = "level"}},
        .slices = {{.cycles = {0, 100},
                    .end_time = Seconds{1},
                    .instructions = 40,
                    .causes = {{60, 20}},
                    .contexts = {{worker, 40, 2, 64}, {idler, 30, 1, 16}, {tick, 10, 5, 32}}},
                   {.cycles = {100, 200}, .start_time = Seconds{1}, .end_time = Seconds{1.5}, .values = {-7}}}};
};

TEST_F(ChartsTest, EachSliceGivesAFigure) {
    const std::vector<Chart> charts = charts_of(timeline, profile);
    ASSERT_EQ(charts.size(), 6);
    EXPECT_THAT(charts[0].values, ElementsAre(0.5, 0));
    EXPECT_THAT(charts[1].values, ElementsAre(0.5, std::nullopt));
    EXPECT_THAT(charts[2].values, ElementsAre(0.25, std::nullopt));
    EXPECT_THAT(charts[3].values, ElementsAre(5, 0));
    EXPECT_THAT(charts[4].values, ElementsAre(64, std::nullopt));
    EXPECT_THAT(charts[5].values, ElementsAre(std::nullopt, -7));
    EXPECT_THAT(lane_of(timeline, profile, tick).values, ElementsAre(0.1, 0));
}

TEST_F(ChartsTest, TimeFollowsTheClockOfEachSlice) {
    EXPECT_DOUBLE_EQ(time_at(timeline.slices, 50).count(), 0.5);
    EXPECT_DOUBLE_EQ(time_at(timeline.slices, 150).count(), 1.25);
    EXPECT_DOUBLE_EQ(cycle_at(timeline.slices, Seconds{1.5}), 200);
    EXPECT_EQ(slice_at(timeline.slices, 100), 1);
    EXPECT_EQ(slice_at(timeline.slices, 999), 1);
}

} // namespace
} // namespace everycycle::analyzer
