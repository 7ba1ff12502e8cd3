#include "views/flame.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

using testing::ElementsAre;

enum : std::uint32_t { Main, Parse, Copy, Tick, Unused, Sleep };

/// main calls parse and copy, parse calls copy, and so does the handler of an interrupt.
Profile branching_profile() {
    constexpr Context thread{Context::Kind::Task, 0};
    constexpr Context handler{Context::Kind::Interrupt, 0};
    return {.cycles = 5000,
            .functions = {{.name = "main"},
                          {.name = "parse"},
                          {.name = "copy"},
                          {.name = "tick"},
                          {.name = "unused"},
                          {RowKind::Idle, "<idle>"}},
            .call_paths = {{{}, thread, Main, 1, 100, 900},
                           {0, thread, Copy, 1, 5, 5},
                           {0, thread, Parse, 2, 195, 795},
                           {{}, handler, Tick, 10, 60, 100},
                           {2, thread, Copy, 6, 600, 600},
                           {3, handler, Copy, 10, 40, 40},
                           {4, thread, Unused, 0, 0, 0},
                           {{}, thread, Sleep, 9, 4000, 4000}},
            .tasks = {{.name = "boot"}},
            .interrupts = {{.name = "tick", .source = "SysTick"}}};
}

class CallGraphTest : public testing::Test {
protected:
    [[nodiscard]] std::vector<std::string> text(const std::vector<CallNode>& nodes) const {
        std::vector<std::string> lines(nodes.size());
        std::ranges::transform(nodes, lines.begin(), [this](const CallNode& node) {
            return fmt::format("{} {} {} {}", node_name(profile, node), node.calls, node.self, node.inclusive);
        });
        return lines;
    }

    [[nodiscard]] std::vector<std::string> text(const Flame& flame) const {
        std::vector<std::string> lines(flame.frames.size());
        std::ranges::transform(flame.frames, lines.begin(), [this](const FlameFrame& frame) {
            return fmt::format("{} {} at {}", frame.depth, node_name(profile, frame.node), frame.start);
        });
        return lines;
    }

    Profile profile = branching_profile();
    CallGraph tree{profile};
};

TEST_F(CallGraphTest, TopDownStartsAtTasksAndInterrupts) {
    const auto roots = tree.contexts();
    EXPECT_THAT(text(roots), ElementsAre("<idle> 9 4000 4000", "boot (task) 1 0 900", "SysTick (interrupt) 10 0 100"));
    const auto first = tree.callees(roots[1]);
    EXPECT_THAT(text(first), ElementsAre("main 1 100 900"));
    EXPECT_THAT(text(tree.callees(first[0])), ElementsAre("parse 2 195 795", "copy 1 5 5"));
}

TEST_F(CallGraphTest, BottomUpSharesAFunctionOutAmongItsCallers) {
    EXPECT_THAT(text(tree.functions()), ElementsAre("main 1 100 900", "parse 2 195 795", "copy 17 645 645",
                                                    "tick 10 60 100", "<idle> 9 4000 4000"));
    const auto callers = tree.callers(tree.function(Copy));
    EXPECT_THAT(text(callers), ElementsAre("main 1 5 5", "parse 6 600 600", "tick 10 40 40"));
    EXPECT_THAT(text(tree.callers(callers[1])), ElementsAre("main 6 600 600"));
    const auto top = tree.callers(callers[2]);
    EXPECT_THAT(text(top), ElementsAre("SysTick (interrupt) 10 40 40"));
    EXPECT_THAT(tree.callers(top[0]), testing::IsEmpty());
}

TEST_F(CallGraphTest, RecursionCountsItsInclusiveOnce) {
    profile.call_paths = {
        {{}, {}, Main, 1, 10, 100}, {0, {}, Parse, 1, 20, 90}, {1, {}, Copy, 2, 30, 70}, {2, {}, Parse, 3, 40, 40}};
    tree = CallGraph(profile);
    EXPECT_THAT(text({tree.function(Parse)}), ElementsAre("parse 4 60 90"));
    EXPECT_THAT(text(tree.callers(tree.function(Parse))), ElementsAre("main 1 20 90", "copy 3 40 40"));
}

TEST_F(CallGraphTest, HeaviestChainLeadsToMostCycles) {
    EXPECT_THAT(tree.heaviest_chain(Copy), ElementsAre(tree.contexts()[1].key(), Main, Parse, Copy));
    EXPECT_THAT(tree.heaviest_chain(Sleep), ElementsAre(Sleep));
}

TEST_F(CallGraphTest, LeavesAndFunctionsThatNeverRanHaveNoCallees) {
    EXPECT_TRUE(tree.has_callees(tree.function(Parse)));
    EXPECT_FALSE(tree.has_callees(tree.function(Copy)));
    EXPECT_THAT(tree.callers(tree.function(Unused)), testing::IsEmpty());
}

TEST_F(CallGraphTest, FlameLeavesOutWhatIsTooNarrowToSee) {
    const Flame flame = lay_out_flame(tree, {}, 100);
    EXPECT_EQ(flame.width, 1000);
    EXPECT_THAT(text(flame), ElementsAre("0 boot (task) at 0", "0 SysTick (interrupt) at 900", "1 main at 0",
                                         "1 tick at 900", "2 parse at 0", "2 copy at 900", "3 copy at 0"));
}

TEST_F(CallGraphTest, ZoomFollowsItsKeysAsFarAsTheyExist) {
    const Flame flame = lay_out_flame(tree, std::vector<std::uint64_t>{tree.contexts()[2].key(), Tick, Parse}, 100);
    EXPECT_EQ(flame.width, 100);
    EXPECT_THAT(text(flame), ElementsAre("0 SysTick (interrupt) at 0", "1 tick at 0", "2 copy at 0"));
}

TEST_F(CallGraphTest, SearchCountsNestedMatchesOnce) {
    EXPECT_EQ(cycles_under(profile, {false, true, true, false, false, false}), 795 + 5 + 40);
}

} // namespace
} // namespace everycycle::analyzer
