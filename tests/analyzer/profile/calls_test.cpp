#include "analyzer/profile/traced.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

TEST(Calls, SplitSelfFromInclusiveAndLeaveOpenPassesOutOfMinAndMax) {
    Traced run{"main f g@lib"};
    run.play("10 call f 992 main+4; 13 call g 984 f+8; 20 return f+8 984; 22 return main+4 992;"
             "30 call f 992 main+8; 34 return main+8 992")
        .stop(40);
    EXPECT_EQ(run.function("main"), "1 self 24 inclusive 40");
    EXPECT_EQ(run.function("f"), "2 self 9 4..5 inclusive 16 4..12");
    EXPECT_EQ(run.function("g"), "1 self 7 7..7 inclusive 7 7..7");
    EXPECT_EQ(run.module("app"), "1 self 33 inclusive 40");
    EXPECT_EQ(run.module("lib"), "1 self 7 7..7 inclusive 7 7..7");
    EXPECT_EQ(run.paths(), "main 1 24, main>f 2 9, main>f>g 1 7");
    const Row& f = run.profile.functions[1];
    EXPECT_EQ(f.inclusive.average(), 8.0);
    EXPECT_EQ(f.slowest_start, 10U);
    EXPECT_THAT(f.histogram, testing::ElementsAre(HistogramBin{4, 4, 1}, HistogramBin{12, 12, 1}));
}

TEST(Calls, CountRecursionOnceInTheTotal) {
    Traced run{"main f"};
    run.play("1 call f 992 main+4; 3 call f 984 f+8; 6 call f 976 f+8; 7 call f 968 f+8; 8 return f+8 968;"
             "10 return f+8 976");
    run.stop(11);
    EXPECT_EQ(run.function("f"), "4 self 10 1..3 inclusive 10 1..4");
    run.play("12 return f+8 984; 15 return main+4 992").stop(15);
    EXPECT_EQ(run.function("f"), "4 self 14 1..5 inclusive 14 1..14");
    EXPECT_EQ(run.paths(), "main 1 1, main>f 1 5, main>f>f 3 9");
}

TEST(Calls, KeepATailCallerOpenUntilItsCalleeReturns) {
    Traced run{"main f g h"};
    run.play("1 call f 992 main+4; 3 jump g 992; 6 fall h 992; 10 return main+4 992").stop(10);
    EXPECT_EQ(run.function("f"), "1 self 2 2..2 inclusive 9 9..9");
    EXPECT_EQ(run.function("g"), "1 self 3 3..3 inclusive 7 7..7");
    EXPECT_EQ(run.function("h"), "1 self 4 4..4 inclusive 4 4..4");
}

TEST(Calls, TakeAnIndirectBranchToAnEntryAsATailCallEvenToTheCaller) {
    Traced run{"main f g"};
    run.play("1 call f 992 main+4; 2 call g 984 f+4; 4 return f 984; 7 return f+4 984; 8 return main+4 992").stop(8);
    EXPECT_EQ(run.paths(), "main 1 1, main>f 1 2, main>f>g 1 2, main>f>g>f 1 3");
}

TEST(Calls, FoldAMillionTailCallsIntoTwoFrames) {
    Traced run{"main even odd@lib"};
    run.play("1 call even 992 main+4; 3 jump odd 992; 6 jump even 992; 2500001 repeat 5 0 499999 2;"
             "2500003 jump odd 992")
        .stop(2'500'003);
    EXPECT_EQ(run.callers(), "even main");
    run.play("2500006 return main+4 992").stop(2'500'006);
    EXPECT_EQ(run.function("even"), "500001 self 1000002 2..2 inclusive 2500005 5..5");
    EXPECT_EQ(run.function("odd"), "500001 self 1500003 3..3 inclusive 1500003 3..3");
    EXPECT_EQ(row_named(run.profile.modules, "app").calls, 500'001U);
    EXPECT_EQ(run.profile.call_paths.size(), 3U);
}

TEST(Calls, DoNotCountAFarJumpOrALoopToTheEntry) {
    Traced run{"main f"};
    run.play("1 call f 992 main+4; 4 call f+200 984 f+8; 6 return f 992; 9 return main+4 992").stop(9);
    EXPECT_EQ(run.function("f"), "1 self 8 8..8 inclusive 8 8..8");
}

TEST(Calls, TakeAComputedGotoInARecursiveFunctionForNeitherCallNorReturn) {
    Traced run{"main f"};
    run.play("1 call f 992 main+4; 2 return f+40 900; 3 call f 900 f+48; 4 return f+20 900; 6 return f+60 808;"
             "8 return f+48 900; 9 return main+4 992")
        .stop(9);
    EXPECT_EQ(run.function("f"), "2 self 8 3..5 inclusive 8 5..8");
}

TEST(Calls, ComeBackFromASwitchHelperAndFromAColdPart) {
    Traced run{"main f helper cold"};
    run.play("1 call f 992 main+4; 2 call helper 984 f+8; 7 return f+60 984; 8 jump cold 984; 11 jump f+70 984;"
             "12 return main+4 992")
        .stop(12);
    EXPECT_EQ(run.paths(), "main 1 1, main>f 1 3, main>f>helper 1 5, main>f>cold 1 3");
    EXPECT_EQ(run.function("helper"), "1 self 5 5..5 inclusive 5 5..5");
}

TEST(Calls, UnwindToTheRightPassOfARecursiveFunctionAfterLongjmp) {
    Traced run{"main f longjmp"};
    run.play("1 call f 992 main+4; 2 call f 900 f+8; 3 call f 808 f+8; 4 call longjmp 716 f+20; 9 return f+40 808");
    run.stop(9);
    EXPECT_EQ(run.callers(), "f main");
    run.play("10 return f+8 900; 11 return main+4 992").stop(11);
    EXPECT_EQ(run.function("f"), "3 self 5 1..2 inclusive 10 6..10");
    EXPECT_EQ(run.tasks(), "main 1 11");
}

TEST(Calls, StayShallowWhenFunctionsThatNeverReturnCallEachOther) {
    for (const int second_sp : {992, 1000}) {
        Traced run{"start a b"};
        run.play("1 call a 992 start+4");
        for (int round = 1; round <= 50; ++round) {
            run.play(fmt::format("{}0 call b {} a+4; {}5 call a 992 b+4", round, second_sp, round));
        }
        run.stop(510);
        EXPECT_LE(run.profiler.callers(100).size(), 3U);
        EXPECT_EQ(run.profile.functions[2].calls, 50U);
    }
}

TEST(Calls, FallIntoTheNextFunctionWhenACallWasTheLastInstruction) {
    Traced run{"main f g h"};
    run.play("1 call f 992 main+4; 2 call h 992 g; 5 return g 992; 9 return main+4 992").stop(9);
    EXPECT_EQ(run.paths(), "main 1 1, main>f 1 1, main>f>h 1 3, main>f>g 1 4");
}

TEST(Calls, PutNamelessCodeAndSleepInRowsOfTheirOwn) {
    Traced run{"main f"};
    run.play("1 call f 992 main+4; 2 call 64 984 f+4; 5 return f+4 984; 6 sleep; 106 wake; 107 return main+4 992");
    run.stop(110);
    EXPECT_EQ(run.function("<unspecified>"), "1 self 3 3..3 inclusive 3 3..3");
    EXPECT_EQ(run.function("<idle>"), "1 self 100 100..100 inclusive 100 100..100");
    EXPECT_EQ(run.function("f"), "1 self 3 3..3 inclusive 6 6..6");
    EXPECT_EQ(text_of(run.profile.functions[1].elapsed), "106 106..106");
    EXPECT_NEAR(run.profile.system.load, 10.0 / 110, 1e-12);
}

TEST(Calls, AddTimeAtTheClockInForce) {
    Traced run{"main f"};
    run.play("100 call f 992 main+4; 300 clock 0 0 10000; 1300 return main+4 992").stop(1400);
    EXPECT_DOUBLE_EQ(run.profile.seconds.count(), 0.41);
    EXPECT_DOUBLE_EQ(run.profile.functions[0].self.time.count(), 0.11);
    EXPECT_DOUBLE_EQ(run.profile.functions[1].inclusive.time.count(), 0.3);
}

TEST(Calls, AddOpenPassesToTotalsOnlyAfterTheFiguresAreReset) {
    Traced run{"main f g"};
    run.play("1 call g 992 main+8; 2 return main+8 992; 3 call f 992 main+4");
    run.profiler.reset_figures(10);
    run.play("15 return main+4 992").stop(16);
    EXPECT_EQ(run.function("f"), "0 self 5 inclusive 5");
    run.play("20 call f 992 main+4; 28 return main+4 992").stop(30);
    EXPECT_EQ(run.profile.cycles, 20U);
    EXPECT_EQ(run.function("f"), "1 self 13 8..8 inclusive 13 8..8");
    EXPECT_EQ(run.paths(), "main 0 7, main>f 1 13");
}

TEST(Calls, StartAfreshAtAChipReset) {
    Traced run{"main f isr"};
    run.play("1 call f 992 main+4; 5 enter isr 984 f+2 15; 9 reset main 1000").stop(12);
    EXPECT_EQ(run.function("main"), "2 self 4 inclusive 8");
    EXPECT_EQ(run.function("f"), "1 self 4 inclusive 4");
    EXPECT_EQ(run.callers(), "");
}

TEST(Calls, KeepSelfExactBeyondTheDepthLimit) {
    Traced run{"main f"};
    std::vector<sim::TraceEvent> calls;
    for (Address depth = 1; depth <= CallStack::depth_limit + 10; ++depth) {
        calls.push_back({depth, run.address("f"), run.address("f+4"), 1000 - 8 * depth, sim::TraceKind::Call});
    }
    run.profiler.consume(calls);
    EXPECT_EQ(run.stop(calls.size()).functions[1].self.total, calls.size() - 1);
    EXPECT_THAT(run.profiler.limits_passed(), testing::ElementsAre(testing::HasSubstr("200000 deep")));
}

TEST(Calls, TakeCausesAndInstructionsFromTheCore) {
    Traced run{"main f@lib"};
    run.observation.costs = {{run.address("main"), 2, 0, {{2, 1}}}, {run.address("f+2"), 5, 0, {{5, 0, 4}}}};
    run.play("3 call f 992 main+4").stop(12);
    EXPECT_EQ(run.profile.instructions, 7U);
    EXPECT_EQ(run.profile.functions[0].causes[Cause::BranchRefill], 1U);
    EXPECT_EQ(row_named(run.profile.modules, "lib").causes[Cause::LoadStore], 4U);
    EXPECT_EQ(run.profile.ranges[0].causes.total(), 12U);
}

TEST(Calls8051, FollowACallByRetFromALocalLabel) {
    Traced run{"main f target", Architecture::Mcs51};
    run.play("2 call f 9 main+3; 4 call f+20 11 f+3; 10 return target 11; 15 return f+3 9; 17 return main+3 7")
        .stop(17);
    EXPECT_EQ(run.function("f"), "1 self 10 10..10 inclusive 15 15..15");
    EXPECT_EQ(run.paths(), "main 1 2, main>f 1 10, main>f>target 1 5");
}

TEST(Calls8051, FollowABankSwitchThereAndBack) {
    Traced run{"main stub bank back far", Architecture::Mcs51};
    run.play("2 call stub 9 main+3; 6 jump bank 9; 16 return far 11; 46 return back 9; 50 return main+3 7").stop(50);
    EXPECT_EQ(run.function("far"), "1 self 30 30..30 inclusive 30 30..30");
    EXPECT_EQ(run.function("stub"), "1 self 4 4..4 inclusive 48 48..48");
    EXPECT_EQ(run.callers(), "");
}

TEST(Calls8051, FollowAHelperThatPopsItsReturnAddressAndASharedTail) {
    Traced run{"main f g ccase", Architecture::Mcs51};
    run.play("2 call f 9 main+3; 4 call ccase 11 f+3; 20 jump f+40 9; 22 jump g+30 9; 27 return main+3 7").stop(27);
    EXPECT_EQ(run.paths(), "main 1 2, main>f 1 4, main>f>ccase 1 16, main>f>g 1 5");
    EXPECT_EQ(run.function("f"), "1 self 4 4..4 inclusive 25 25..25");
}

TEST(Calls8051, MeasureTheStackFromWhereStartUpCodePutsIt) {
    Traced run{"startup main f", Architecture::Mcs51};
    run.play("2 load 0 96 0 1; 4 jump main 96; 6 call f 98 main+3; 8 return main+3 96").stop(9);
    EXPECT_EQ(run.profile.system.stack.bytes, 2U);
    EXPECT_EQ(run.tasks(), "startup 1 9");
}

} // namespace
} // namespace everycycle::analyzer
