#include "analyzer/session/loaded.hpp"
#include "machine/error.hpp"
#include "session/runner.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

using namespace std::chrono_literals;

TEST(Stepping, GoesIntoOverAndOutOfCalls) {
    Loaded session{"call_shapes"};
    EXPECT_THROW(session.step_out(), InputError);
    session.step_into(StepSize::Instruction);
    EXPECT_EQ(session.step_into(StepSize::Instruction).reason, StopReason::Until);
    EXPECT_EQ(session.callers(), "spin Reset_Handler");
    session.step_out();
    EXPECT_EQ(session.cycles(), 1U + 4 + 13);
    session.step_over(StepSize::Instruction);
    session.step_over(StepSize::Instruction);
    EXPECT_EQ(session.cycles(), 18U + 1 + 4 + 41);

    session.go(session.address("hop"));
    session.go(session.address("spin"));
    EXPECT_EQ(session.callers(), "spin hop outer Reset_Handler");
    session.step_out();
    EXPECT_EQ(session.callers(), "outer Reset_Handler");
}

TEST(Stepping, OutOfARecursionEndsInTheRightPass) {
    Loaded session{"unwinding"};
    session.go(session.address("dive"));
    session.go(session.address("dive"));
    EXPECT_EQ(session.callers(), "dive dive attempt main Reset_Handler");
    session.step_out();
    EXPECT_EQ(session.callers(), "attempt main Reset_Handler");
}

TEST(Stepping, ByLineRunsThroughInterruptsAndOtherTasks) {
    Loaded session{"kernel"};
    session.go(session.address("crc32"));
    session.step_out();
    EXPECT_EQ(session.callers(), "self_test_task");
    for (int step = 0; step < 8; ++step) {
        const std::optional<SourceLine> before = session.program()->line_at(session.pc());
        ASSERT_EQ(session.step_over(StepSize::Line).reason, StopReason::Until);
        EXPECT_NE(session.program()->line_at(session.pc()), before);
        EXPECT_THAT(session.callers(), testing::EndsWith("self_test_task"));
    }
}

TEST(Breakpoints, StopEachTimeUnlessTheListenerSaysNo) {
    Loaded session{"call_shapes"};
    session.set_breakpoints({session.address("spin") + 4});
    int hits = 0;
    session.on_breakpoint([&](Address) { return ++hits != 2; });
    EXPECT_EQ(session.go().reason, StopReason::Breakpoint);
    EXPECT_EQ(session.cycles(), 1U + 4 + 10);
    EXPECT_EQ(session.go().reason, StopReason::Breakpoint);
    EXPECT_EQ(hits, 3);
    EXPECT_EQ(session.callers(), "spin outer Reset_Handler");
}

TEST(Running, EndsWhereTheFirmwareDoesUntilItIsReset) {
    Loaded session{"unwinding"};
    EXPECT_EQ(session.go(session.address("Default_Handler")).reason, StopReason::Exit);
    const Cycles once = session.cycles();
    EXPECT_EQ(session.step_into(StepSize::Instruction).reason, StopReason::Exit);
    EXPECT_EQ(session.cycles(), once);
    session.reset();
    EXPECT_EQ(session.go().exit_code, 7);
    EXPECT_EQ(row_named(session.snapshot().profile.functions, "main").calls, 2U);
}

TEST(Running, IsInterruptedOnlyWhileItRuns) {
    Loaded session{"kernel", Cycles{1000}};
    session.interrupt();
    EXPECT_EQ(session.go().reason, StopReason::Limit);
    session.set_limit(std::nullopt);
    session.set_breakpoints({session.address("heat")});
    session.on_breakpoint([&](Address) {
        session.interrupt();
        return false;
    });
    EXPECT_EQ(session.go().reason, StopReason::Interrupted);
}

TEST(Running, KeepsATimeLimitWhenTheClockChanges) {
    for (const std::uint64_t megahertz : {1, 64}) {
        Simulation simulation{load_program(sample_image("kernel")), {{.clock = Hertz{16'000'000}}}};
        sim::Event change{simulation.machine().scheduler(),
                          [&](Cycles) { simulation.machine().clock().set_rate({megahertz * 1'000'000}); }};
        change.schedule_at(16'000);
        Controls controls;
        Runner runner{simulation, controls};
        runner.set_limit(Picoseconds{1100us});
        EXPECT_EQ(runner.go({}).reason, StopReason::Limit);
        // Each takes effect at the end of an instruction or of an exception's entry.
        EXPECT_NEAR(simulation.profile(false).seconds.count(), 1100e-6, 20e-6 / static_cast<double>(megahertz));
    }
}

TEST(Limits, NoRunOutlastsWhatItsClockCanCount) {
    Session session{{.firmware = sample_image("polling"), .clock = Hertz{1000}, .limit = Cycles{1} << 40}};
    // While an alarm is set, the firmware has not halted.
    session.triggers().add(Triggers::AtCycle{Cycles{1} << 50}, [](const auto&) { return false; });
    const Stop stop = session.go();
    EXPECT_EQ(stop.reason, StopReason::Limit);
    EXPECT_THAT(stop.message, testing::HasSubstr("2,500 hours"));
    EXPECT_NEAR(session.seconds().count(), 2500 * 3600, 1);
}

TEST(Stubs, StandInForTheFunctionThatTheyName) {
    Session session{{.firmware = sample_image("unwinding"), .stubs = {{"main", 42, 1000}}}};
    EXPECT_EQ(session.go().exit_code, 42);
    EXPECT_NEAR(row_named(session.snapshot().profile.functions, "main").self.total, 1000, 5);
    EXPECT_THROW(Session({.firmware = sample_image("unwinding"), .stubs = {{"mian"}}}), InputError);
}

TEST(Faults, ACallThroughANullPointerShowsItsCallerOnce) {
    Loaded session("null_call");
    EXPECT_EQ(session.go().reason, StopReason::Fault);
    EXPECT_EQ(session.callers(), "notify main Reset_Handler");
}

} // namespace
} // namespace everycycle::analyzer
