#include "analyzer/session/loaded.hpp"

#include <gmock/gmock.h>

#include <random>

namespace everycycle::analyzer {
namespace {

Profile checked_profile(Session& session) {
    Profile profile = session.snapshot().profile;
    expect_every_cycle_once(profile);
    for (const auto* rows : {&profile.functions, &profile.modules, &profile.ranges}) {
        for (const Row& row : *rows) {
            EXPECT_EQ(row.causes.total(), row.kind == RowKind::Idle ? 0 : row.self.total) << row.name;
        }
    }
    return profile;
}

TEST(Firmware, HasTheFiguresCountedByHand) {
    Loaded session{"call_shapes"};
    session.add_range({"loop", {session.address("spin"), session.address("spin") + 3}});
    EXPECT_EQ(session.go(session.address("counted")).reason, StopReason::Until);
    const Profile profile = checked_profile(session);
    EXPECT_EQ(profile.cycles, 133U);
    EXPECT_EQ(text_of(row_named(profile.functions, "Reset_Handler")), "1 self 19 inclusive 133");
    EXPECT_EQ(text_of(row_named(profile.functions, "spin")), "4 self 68 5..41 inclusive 68 5..41");
    EXPECT_EQ(text_of(row_named(profile.functions, "outer")), "1 self 18 18..18 inclusive 36 36..36");
    EXPECT_EQ(text_of(row_named(profile.functions, "hop")), "1 self 4 4..4 inclusive 13 13..13");
    EXPECT_EQ(text_of(row_named(profile.functions, "down")), "2 self 24 11..13 inclusive 24 11..24");
    EXPECT_EQ(text_of(profile.ranges[0]), "4 self 56 2..38 inclusive 56 2..38");
}

TEST(Firmware, OfConstantCostHasOneLengthHoweverItIsPreempted) {
    Loaded session{"call_shapes"};
    session.go(session.address("counted"));
    session.reset_figures();
    session.go(session.address("disturbed"));
    const Profile profile = checked_profile(session);
    const Row& steady = row_named(profile.functions, "steady");
    EXPECT_EQ(text_of(steady), "100 self 8400 84..84 inclusive 8400 84..84");
    const Interrupt& tick = profile.interrupts.at(0);
    EXPECT_EQ(tick.name, "SysTick_Handler");
    EXPECT_EQ(steady.elapsed.max, 84 + tick.duration.max);
    EXPECT_NEAR(tick.period.average(), 251, 0.2);
    // The function's frame and the exception's.
    EXPECT_EQ(profile.system.stack.bytes, 40U + 32);
}

TEST(Firmware, ThatFaultsIsShownWhereItDid) {
    Loaded session{"call_shapes"};
    const Stop stop = session.go();
    EXPECT_EQ(stop.reason, StopReason::Fault);
    EXPECT_EQ(stop.address, session.address("culprit"));
    EXPECT_EQ(session.callers(), "careless Reset_Handler");
    checked_profile(session);
}

TEST(Firmware, IsFollowedThroughLongjmpAndSwitchHelpers) {
    Loaded session{"unwinding"};
    EXPECT_EQ(session.go().exit_code, 7);
    const Profile profile = checked_profile(session);
    for (const auto& [name, calls] : std::map<std::string, std::uint64_t>{
             {"attempt", 12}, {"dive", 60}, {"longjmp", 12}, {"choose", 12}, {"__gnu_thumb1_case_uqi", 12}}) {
        EXPECT_EQ(row_named(profile.functions, name).calls, calls) << name;
        EXPECT_EQ(row_named(profile.functions, name).inclusive.passes, calls) << name;
    }
    const Figures& attempt = row_named(profile.functions, "attempt").inclusive;
    EXPECT_EQ(attempt.min, attempt.max);
    EXPECT_EQ(profile.tasks.size(), 1U);
}

TEST(Firmware, IsFollowedThroughCxxExceptions) {
    Loaded session{"throwing"};
    EXPECT_EQ(session.go().exit_code, 5 + 15);
    const Profile profile = checked_profile(session);
    for (const auto& [name, calls] : std::map<std::string, std::uint64_t>{
             {"catcher", 5}, {"descend", 15}, {"__cxa_throw", 5}, {"_Unwind_Resume", 15}}) {
        const Row& row = profile.functions.at(&session.lookup.function(name) - session.program()->functions.data());
        EXPECT_EQ(row.calls, calls) << name;
        EXPECT_EQ(row.inclusive.passes, calls) << name;
    }
    EXPECT_EQ(profile.tasks.size(), 1U);
    EXPECT_EQ(session.callers().find("catcher"), std::string::npos);
}

TEST(Firmware, WithAKernelHasItsTasks) {
    // 120.5 ticks: 120 rounds of control, one report and three self-tests.
    Loaded session{"kernel", Cycles{16'000 * 120 + 8'000}};
    session.go();
    const Profile profile = checked_profile(session);
    std::vector<std::string> names;
    std::ranges::transform(profile.tasks, std::back_inserter(names), &Task::name);
    EXPECT_THAT(names, testing::ElementsAre("Reset_Handler", "control_task", "logger_task", "self_test_task", "idle"));
    EXPECT_EQ(profile.tasks[1].switches, 121U);
    EXPECT_EQ(profile.tasks[2].switches, 2U);
    EXPECT_EQ(row_named(profile.functions, "regulate").inclusive.passes, 120U);

    const Row& crc = row_named(profile.functions, "crc32");
    EXPECT_EQ(crc.calls, 3U);
    EXPECT_GT(crc.elapsed.min, crc.inclusive.max);
    EXPECT_LT(profile.tasks[3].running.max, 16'000U);
    // The idle task pushes nothing itself.
    EXPECT_EQ(profile.tasks[4].stack.bytes, 32U);
    EXPECT_THAT(session.lookup.locate(profile.system.longest_masked->address).function,
                testing::StartsWith("semaphore"));
}

TEST(Firmware, HasTheSameFiguresHoweverItIsPausedSteppedOrWatched) {
    constexpr Cycles length = 1'700'000;
    Loaded whole{"kernel", length};
    Loaded cut{"kernel"};
    for (Loaded* session : {&whole, &cut}) {
        session->add_range({"inner loop", {session->address("crc32") + 12, session->address("crc32") + 31}});
    }
    whole.go();

    cut.set_breakpoints({cut.address("heat")});
    std::minstd_rand random{1};
    while (cut.cycles() < length) {
        cut.set_limit(std::min<Cycles>(1 + random() % 30'000, length - cut.cycles()));
        switch (random() % 4) {
        case 0: cut.step_into(StepSize::Instruction); break;
        case 1: cut.step_over(StepSize::Line); break;
        default: cut.go();
        }
        if (random() % 8 == 0) {
            checked_profile(cut);
        }
    }
    EXPECT_TRUE(cut.snapshot().profile == whole.snapshot().profile);
}

} // namespace
} // namespace everycycle::analyzer
