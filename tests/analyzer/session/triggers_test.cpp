#include "analyzer/session/wired.hpp"
#include "session/journal_pages.hpp"
#include "support/refusal.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Triggers, AlarmsKeepASleepingCoreFromHaltingAndRingOnTime) {
    Wired session;
    std::vector<Cycles> rung;
    const auto note = [&](const auto&) {
        rung.push_back(session.cycles());
        return rung.size() == 2;
    };
    session.triggers().add(Triggers::AtTime{5ms}, note);
    session.triggers().add(Triggers::AtCycle{12'345}, note);
    session.triggers().cancel(session.triggers().add(Triggers::AtCycle{20'000}, note));
    EXPECT_EQ(session.go().reason, StopReason::Breakpoint);
    EXPECT_THAT(rung, ElementsAre(12'345, 40'000));
    session.expect_exact_replay();
    EXPECT_EQ(session.go().reason, StopReason::Halted);
}

TEST(Triggers, AnAlarmInTimeFollowsAChangeOfTheClock) {
    Loaded session{"stm32_logger"};
    session.triggers().add(Triggers::AtTime{20ms}, [](const auto&) { return true; });
    session.go();
    EXPECT_EQ(session.clock(), Hertz{72'000'000});
    EXPECT_NEAR(session.seconds().count(), 0.020, 1e-6);
}

TEST(Triggers, AlarmsThatDoNothingChangeNoFigure) {
    Loaded plain{"kernel", Cycles{500'000}};
    Loaded rested{"kernel", Cycles{500'000}};
    for (Cycles cycle = 0; cycle < 500'000; cycle += 997) {
        rested.triggers().add(Triggers::AtCycle{cycle}, [](const auto&) { return false; });
    }
    plain.go();
    rested.go();
    EXPECT_TRUE(plain.snapshot().profile == rested.snapshot().profile);
}

TEST(Triggers, SupplyAValueBeforeItsReadAndSeeAWriteAfterIt) {
    for (const auto engine : {sim::EngineChoice::Best, sim::EngineChoice::Unicorn}) {
        Wired session{{.engine = engine, .limit = Cycles{45'000}}};
        session.go();
        const unsigned timer = session.find_interrupt("TIM2");
        session.every(10'000, [&] { session.raise_interrupt(timer); });
        std::uint32_t supplied = 0;
        session.triggers().add(Triggers::BeforeRead{session.place("sensor")}, [&](const auto&) {
            session.set_word("sensor", supplied += 10);
            EXPECT_THAT(test::refusal([&] { session.reset(); }), HasSubstr("midst of an instruction"));
            return false;
        });
        std::vector<std::uint32_t> totals;
        session.triggers().add(Triggers::AfterAccess{{session.place("total"), sim::Direction::Write}},
                               [&](const auto&) {
                                   totals.push_back(session.word("total"));
                                   return false;
                               });
        EXPECT_EQ(session.go().reason, StopReason::Limit);
        EXPECT_THAT(totals, ElementsAre(10, 30, 60, 100));
        session.expect_exact_replay();
    }
}

TEST(Triggers, WhatAnActionThrowsMidInstructionEndsTheRun) {
    Wired session;
    session.go();
    session.triggers().add(Triggers::BeforeRead{session.place("sensor")},
                           [](const auto&) -> bool { throw InputError("no value"); });
    session.raise_interrupt(session.find_interrupt("28"));
    EXPECT_EQ(test::refusal([&] { session.go(); }), "no value");
    EXPECT_EQ(session.go().reason, StopReason::Halted);
}

TEST(Triggers, CanLookAtEveryInstruction) {
    Wired session;
    std::uint64_t seen = 0;
    session.triggers().add(Triggers::EachInstruction{}, [&](const auto&) { return ++seen == 25; });
    EXPECT_EQ(session.go().reason, StopReason::Breakpoint);
    EXPECT_EQ(session.snapshot().profile.instructions, 25);
}

TEST(Journal, KeepsALongRegularInputInLittleRoom) {
    JournalWriter writer;
    constexpr std::uint32_t count = 200'000;
    const auto entry = [](std::uint32_t index) {
        return JournalEntry{Cycles{7200} * index, JournalEntry::Kind::Virtual, index % 2, {'P', 'O', 'R', 'T', 'A'}};
    };
    for (std::uint32_t index = 0; index < count; ++index) {
        writer.append(entry(index));
    }
    std::size_t size = 0;
    for (const JournalPage& page : writer.pages()) {
        size += page.inflated_size != 0 ? page.bytes.size() : 0;
    }
    EXPECT_LT(size, count / 10);
    const std::vector<JournalPage> pages = writer.pages();
    JournalReader reader{pages};
    std::uint32_t matched = 0;
    while (reader.next() == entry(matched)) {
        ++matched;
    }
    EXPECT_EQ(matched, count);

    std::vector<JournalPage> damaged = writer.pages();
    damaged[1].bytes[40] ^= 1;
    EXPECT_THAT(test::refusal([&] { digest_of_input(damaged); }), HasSubstr("damaged"));
}

} // namespace
} // namespace everycycle::analyzer
