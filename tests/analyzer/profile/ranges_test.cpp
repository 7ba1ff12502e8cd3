#include "analyzer/profile/traced.hpp"
#include "machine/error.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

TEST(Ranges, StayOpenThroughCallsAndInterrupts) {
    Traced run{"main f isr"};
    run.add_range(0, "main", "loop", "main+16", "main+31");
    run.play("5 fall main+16 992; 7 call f 992 main+20; 17 return main+20 992; 18 enter isr 992 main+22 15;"
             "48 exit main+22 992; 50 fall main+32 992; 52 jump main+18 992; 55 jump main+40 992")
        .stop(60);
    EXPECT_EQ(run.range("loop"), "2 self 8 3..5 inclusive 18 3..15");
    EXPECT_EQ(text_of(run.profile.ranges[0].elapsed), "48 3..45");
    EXPECT_EQ(run.range("<unspecified>"), "0 self 52 inclusive 52");
}

TEST(Ranges, BeginAndEndWhereACallComesBack) {
    Traced run{"main f"};
    run.add_range(0, "main", "after", "main+4", "main+11");
    run.play("1 call f 992 main+4; 5 return main+4 992; 8 call f 992 main+12; 12 return main+12 992").stop(20);
    EXPECT_EQ(run.range("after"), "1 self 3 3..3 inclusive 7 7..7");
}

TEST(Ranges, OfARecursiveFunctionHaveItsFigures) {
    Traced run{"main f"};
    run.add_range(0, "main", "f", "f", "f+255");
    run.play("1 call f 992 main+4; 3 call f 984 f+8; 7 return f+8 984; 8 return main+4 992").stop(9);
    EXPECT_EQ(run.range("f"), "2 self 7 3..4 inclusive 7 4..7");
}

TEST(Ranges, OverSeveralFunctionsAreEnteredOnce) {
    Traced run{"main f g"};
    run.add_range(0, "main", "both", "f", "g+255");
    run.play("1 call f 992 main+4; 3 call g 984 f+8; 7 return f+8 984; 8 return main+4 992").stop(9);
    EXPECT_EQ(run.range("both"), "1 self 7 7..7 inclusive 7 7..7");
}

TEST(Ranges, AndModulesAreEnteredOnceByALoopThatCrossesAFunctionSymbol) {
    Traced run{"main top@lib bottom@lib"};
    run.add_range(0, "main", "loop", "top", "bottom+255");
    run.play("1 call top 992 main+4; 2 fall bottom 992; 6 jump top 992; 501 repeat 5 0 99 2; 502 fall bottom 992;"
             "507 return main+4 992")
        .stop(510);
    EXPECT_EQ(run.range("loop"), "1 self 506 506..506 inclusive 506 506..506");
    EXPECT_EQ(row_named(run.profile.modules, "lib").calls, 1U);
    EXPECT_EQ(text_of(row_named(run.profile.modules, "lib").inclusive), "506 506..506");
}

TEST(Ranges, EndWhereControlLeavesThemAfterCrossingAFunctionSymbol) {
    Traced run{"main top bottom"};
    run.add_range(0, "main", "loop", "top", "bottom+3");
    run.play("1 call top 992 main+4; 2 fall bottom 992; 6 jump top 992; 7 fall bottom 992; 9 fall bottom+4 992;"
             "14 return main+4 992")
        .stop(15);
    EXPECT_EQ(run.range("loop"), "1 self 8 8..8 inclusive 8 8..8");
}

TEST(Ranges, AreEnteredOnceByALoopThatStartsAtItsTest) {
    Traced run{"main f test"};
    run.add_range(0, "main", "before", "f", "f+15");
    run.add_range(0, "main", "loop", "f+16", "test+3");
    run.play("1 call f 992 main+4; 4 jump test 992; 7 jump f+16 992; 9 fall test 992; 12 jump f+16 992;"
             "14 fall test 992; 15 fall test+4 992; 18 return main+4 992")
        .stop(20);
    EXPECT_EQ(run.range("loop"), "1 self 11 11..11 inclusive 11 11..11");
    EXPECT_EQ(run.range("before"), "1 self 3 3..3 inclusive 6 6..6");
}

TEST(Ranges, AreEnteredOnEachTripOfALoopThatLeavesThem) {
    Traced run{"main top f"};
    run.add_range(0, "main", "head", "top", "f+15");
    run.add_range(0, "main", "rest", "f+16", "f+255");
    run.play("1 call f 992 main+4; 3 fall f+16 992; 7 jump top 992; 8 fall f 992; 701 repeat 7 0 99 3;"
             "703 fall f+16 992; 707 return main+4 992")
        .stop(710);
    EXPECT_EQ(run.range("head"), "101 self 302 2..3 inclusive 302 2..3");
    EXPECT_EQ(run.range("rest"), "101 self 404 4..4 inclusive 504 4..5");
}

TEST(Ranges, OfOneFunctionInAChainOfTailCallsHaveItsFigures) {
    Traced run{"main even odd"};
    run.add_range(0, "main", "even", "even", "even+255");
    run.play("1 call even 992 main+4; 3 jump odd 992; 6 jump even 992; 8 return main+4 992").stop(9);
    EXPECT_EQ(run.range("even"), "2 self 4 2..2 inclusive 7 2..5");
    EXPECT_EQ(run.range("even"), run.function("even"));
}

TEST(Ranges, CountFromWhenTheyAreDefinedAndLeaveOthersAlone) {
    Traced run{"main f g"};
    run.add_range(0, "main", "g", "g", "g+255");
    run.play("1 call f 992 main+4; 5 call g 984 f+8");
    run.observation.costs = {{run.address("f"), 4, 0, {{4}}}};
    run.add_range(10, "g+6", "f", "f", "f+255");
    run.observation.costs = {{run.address("f"), 7, 0, {{7}}}};
    run.play("15 return f+8 984; 18 return main+4 992").stop(20);
    EXPECT_EQ(run.range("f"), "0 self 3 inclusive 8");
    EXPECT_EQ(run.profile.ranges[1].causes.total(), 3U);
    EXPECT_EQ(run.range("g"), "1 self 10 10..10 inclusive 10 10..10");
}

TEST(Ranges, DefinedAtTheirFirstInstructionCountThatPass) {
    Traced run{"main f"};
    run.play("1 call f 992 main+4");
    run.add_range(1, "f", "f", "f", "f+255");
    run.play("6 return main+4 992").stop(6);
    EXPECT_EQ(run.range("f"), "1 self 5 5..5 inclusive 5 5..5");
}

TEST(Ranges, ThatAreKilledLeaveTheirCyclesToUnspecified) {
    Traced run{"main f g"};
    run.add_range(0, "main", "g", "g", "g+255");
    run.add_range(0, "main", "f", "f", "f+255");
    run.play("1 call f 992 main+4; 5 call g 984 f+8");
    run.profiler.kill_ranges(std::array{std::size_t{0}});
    run.profiler.apply_ranges(8, run.address("g+6"), {});
    run.play("15 return f+8 984; 18 return main+4 992").stop(20);
    EXPECT_EQ(run.range("f"), "1 self 7 7..7 inclusive 17 17..17");
    EXPECT_EQ(run.range("<unspecified>"), "0 self 13 inclusive 13");
}

TEST(Ranges, RefuseBadDefinitionsAndChangeNothing) {
    Traced run{"main"};
    const auto refused = [](const char* text) { return testing::ThrowsMessage<InputError>(testing::HasSubstr(text)); };
    run.profiler.add_range({"first", {0x10, 0x1F}});
    run.profiler.add_range({"next", {0x20, 0x20}});
    EXPECT_THAT([&] { run.profiler.add_range({"x", {0x0, 0x10}}); }, refused("overlaps range 0, first"));
    EXPECT_THAT([&] { run.profiler.add_range({"x", {0x20, 0x30}}); }, refused("overlaps range 1, next"));
    EXPECT_THAT([&] { run.profiler.add_range({"x", {0x50, 0x40}}); }, refused("before its start"));
    EXPECT_THAT([&] { run.profiler.kill_ranges(std::vector<std::size_t>{0, 2}); }, refused("no range 2"));
    EXPECT_EQ(run.profiler.ranges().size(), 2U);
}

} // namespace
} // namespace everycycle::analyzer
