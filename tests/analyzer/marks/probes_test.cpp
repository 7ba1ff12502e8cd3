#include "analyzer/session/loaded.hpp"
#include "machine/error.hpp"
#include "marks/value_table.hpp"
#include "session/probes.hpp"
#include "store/store.hpp"
#include "support/refusal.hpp"
#include "support/scratch.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace everycycle::analyzer {
namespace {

class Probed : public testing::Test {
protected:
    void add(Probe::Kind kind, const std::string& place, Probes::Reader reader = {}) {
        session.probes().add({kind, {session.address(place)}, {}, place}, std::move(reader));
    }
    void add_span(const std::string& from, const std::string& to) {
        session.probes().add({Probe::Kind::Span, {session.address(from)}, {session.address(to)}, from + to});
    }
    Probes::Reader r0() {
        return [this] { return session.registers()[0].value; };
    }
    Profile finish() {
        session.go(session.address("done"));
        Profile profile = session.snapshot().profile;
        expect_every_cycle_once(profile);
        return profile;
    }
    /// Each row as "VALUE: PASSES x MAX".
    static std::string costs(const CostByValue& table) {
        std::string text;
        for (const ValueRow& row : table.rows) {
            text += fmt::format("{}{}: {} x {}", text.empty() ? "" : ", ", row.least, row.passes, row.max);
        }
        return text;
    }

    Loaded session{"probed"};
};

TEST_F(Probed, TimesFromOneAddressToAnother) {
    add_span("again", "spun");
    const Profile profile = finish();
    EXPECT_EQ(text_of(profile.regions.at(0)), "4 self 64 10..22 inclusive 64 10..22");
    EXPECT_THAT(profile.unmatched_marks, testing::IsEmpty());
}

TEST_F(Probed, TimesThePeriodOfOneAddress) {
    add_span("again", "again");
    const Figures period = finish().regions.at(0).inclusive;
    EXPECT_EQ(period.passes, 3);
    EXPECT_EQ(period.min, 15);
    EXPECT_EQ(period.max, 23);
}

TEST_F(Probed, APassThatAChipResetCutsShortAddsToTheTotalsOnly) {
    add_span("main", "looped");
    session.go(session.address("again"));
    session.reset();
    EXPECT_EQ(text_of(finish().regions.at(0)), "2 self 84 83..83 inclusive 84 83..83");
}

TEST(Spans, KeepTheirTimeAcrossAChangeOfClock) {
    Loaded session("stm32_logger", std::chrono::milliseconds(20));
    const Hertz at_reset = session.clock();
    session.probes().add({Probe::Kind::Span, {session.pc()}, {session.address("Default_Handler")}, "all"});
    session.go();
    ASSERT_NE(session.clock(), at_reset);
    EXPECT_NEAR(session.snapshot().profile.regions.at(0).elapsed.time.count(), session.seconds().count(), 1e-9);
    session.probes().record(false);
    EXPECT_NEAR(session.snapshot().profile.regions.at(0).elapsed.time.count(), session.seconds().count(), 1e-9);
}

TEST_F(Probed, ComeAndGoDuringARun) {
    session.go(session.address("again"));
    add_span("main", "looped");
    add_span("again", "spun");
    add(Probe::Kind::Entry, "spin", r0());
    session.go(session.address("again"));
    session.step_into(StepSize::Instruction);
    EXPECT_THAT(test::refusal([&] {
                    session.probes().kill(std::vector<std::size_t>{0, 3});
                }),
                testing::HasSubstr("the last is 2"));
    EXPECT_EQ(session.snapshot().profile.regions.at(1).calls, 2);
    session.probes().kill(std::vector<std::size_t>{1});
    const Profile profile = finish();
    ASSERT_EQ(profile.regions.size(), 1);
    EXPECT_EQ(profile.regions[0].calls, 0);
    EXPECT_EQ(costs(profile.costs_by_value.at(0)), "1: 1 x 5, 2: 1 x 9, 3: 1 x 13, 4: 1 x 17");
}

TEST_F(Probed, SortPassesByAValueAtTheirEntryOrReturn) {
    add(Probe::Kind::Entry, "spin", r0());
    add(Probe::Kind::Return, "spin", r0());
    add(Probe::Kind::Return, "twice", r0());
    add(Probe::Kind::Return, "finish", r0());
    add(Probe::Kind::Entry, "twice", []() -> double { throw InputError("unreadable"); });
    add(Probe::Kind::Return, "service", [this] {
        std::uint8_t count = 0;
        session.read_memory(0x2000'0000, {&count, 1});
        return count;
    });
    const std::vector<CostByValue> tables = finish().costs_by_value;
    ASSERT_EQ(tables.size(), 6);
    EXPECT_EQ(costs(tables[0]), "1: 1 x 5, 2: 1 x 9, 3: 1 x 13, 4: 1 x 17, 100: 1 x 401");
    EXPECT_EQ(costs(tables[1]), "0: 5 x 401");
    EXPECT_EQ(costs(tables[2]), "6: 1 x 20, 10: 1 x 28");
    EXPECT_EQ(costs(tables[3]), "6: 1 x 16, 10: 1 x 24");
    EXPECT_EQ(tables[4].unread, 2);
    EXPECT_THAT(costs(tables[5]), testing::MatchesRegex("1: 1 x [0-9]+, 2: 1 x [0-9]+"));
}

TEST_F(Probed, LeaveOutStartUp) {
    add(Probe::Kind::RecordOn, "main");
    add(Probe::Kind::RecordOff, "looped");
    const Profile profile = finish();
    EXPECT_EQ(profile.cycles, 1 + 64 + 4 * 5 - 2);
    EXPECT_EQ(profile.unrecorded, session.cycles() - profile.cycles);
    EXPECT_EQ(text_of(row_named(profile.functions, "spin")), "4 self 44 5..17 inclusive 44 5..17");
    EXPECT_EQ(text_of(row_named(profile.functions, "main")), "1 self 39 inclusive 83");
    EXPECT_EQ(text_of(row_named(profile.functions, "twice")), "0 self 0 inclusive 0");
    EXPECT_EQ(session.snapshot().recipe.span.start, 410);
}

TEST_F(Probed, CountAHandlerAtWhichRecordingStarts) {
    add(Probe::Kind::RecordOn, "service");
    const Profile profile = finish();
    EXPECT_EQ(row_named(profile.functions, "service").calls, 2);
    EXPECT_EQ(profile.interrupts.at(0).count, 2);
    EXPECT_EQ(profile.interrupts.at(0).duration.passes, 1);
}

TEST_F(Probed, RecordManyStretchesAsOne) {
    session.go(session.address("main"));
    session.add_range({"spin", {session.address("spin"), session.address("twice") - 1}});
    session.reset_figures();
    add_span("main", "looped");
    add(Probe::Kind::RecordOn, "spin");
    add(Probe::Kind::RecordOff, "spun");
    const Profile profile = finish();
    EXPECT_EQ(profile.cycles, 44);
    EXPECT_EQ(profile.instructions, 2 * 10 + 4);
    EXPECT_EQ(text_of(row_named(profile.functions, "spin")), "4 self 44 5..17 inclusive 44 5..17");
    EXPECT_EQ(text_of(row_named(profile.ranges, "spin")), "4 self 44 5..17 inclusive 44 5..17");
    EXPECT_EQ(row_named(profile.functions, "spin").histogram.size(), 4);
    EXPECT_EQ(text_of(profile.regions.at(0)), "0 self 44 inclusive 44");

    session.kill_ranges(std::vector<std::size_t>{0});
    session.add_range({"spin", {session.address("spin"), session.address("twice") - 1}});
    EXPECT_EQ(row_named(finish().ranges, "spin").self.total, 0);
}

/// What is recorded and what is not must add up to the whole, in firmware with tasks, interrupts and sleep.
TEST(Recording, SplitsARunExactlyAndReplaysTheSame) {
    const auto run_with = [](std::optional<bool> starts_on) {
        Loaded session("kernel", std::nullopt);
        session.set_timeline({.granularity = TimelineOptions::Granularity::Summaries, .period = 700});
        std::mt19937 random(1);
        bool on = starts_on.value_or(true);
        for (Cycles cycle = 0; cycle < 1'000'000; cycle += 1 + random() % 20'000, on = !on) {
            session.go_to_cycle(cycle);
            session.probes().record(on || !starts_on);
        }
        session.go_to_cycle(1'000'000);
        return session.snapshot();
    };
    const Profile whole = run_with(std::nullopt).profile;
    const analyzer::Run odd = run_with(true);
    const Profile even = run_with(false).profile;
    expect_every_cycle_once(odd.profile);
    EXPECT_EQ(odd.profile.unrecorded, even.cycles);
    EXPECT_EQ(odd.profile.instructions + even.instructions, whole.instructions);
    for (std::size_t index = 0; index < whole.functions.size(); ++index) {
        for (const auto figures : {&Row::self, &Row::inclusive}) {
            EXPECT_EQ((odd.profile.functions[index].*figures).total + (even.functions[index].*figures).total,
                      (whole.functions[index].*figures).total);
        }
    }
    std::uint64_t instructions = 0;
    Cycles end = 0;
    for (const TimeSlice& slice : odd.timeline.slices) {
        instructions += slice.instructions;
        EXPECT_EQ(slice.cycles.start, std::exchange(end, slice.cycles.end));
    }
    EXPECT_EQ(instructions, odd.profile.instructions);

    const test::Scratch scratch;
    save_run(odd, scratch.path("run.db"));
    Session again(open_run(scratch.path("run.db")));
    again.go_to_cycle(odd.recipe.span.end);
    EXPECT_TRUE(again.snapshot().profile == odd.profile);
}

TEST(ValueTable, StaysSmallAndIsTheSameInAnyOrder) {
    std::vector<int> values(20'000);
    std::iota(values.begin(), values.end(), -5000);
    const auto tabulate = [&] {
        ValueTable table;
        for (const int value : values) {
            table.add(value, 10'000 + value);
        }
        CostByValue costs;
        table.fill(costs);
        return costs.rows;
    };
    const std::vector<ValueRow> rows = tabulate();
    EXPECT_THAT(rows.size(), testing::AllOf(testing::Le(CostByValue::row_limit), testing::Gt(100)));
    double next = -5000;
    for (const ValueRow& row : rows) {
        EXPECT_EQ(row.least, std::exchange(next, row.most + 1));
        EXPECT_EQ(row.passes, row.most - row.least + 1);
        EXPECT_EQ(row.min, 10'000 + row.least);
        EXPECT_EQ(row.max, 10'000 + row.most);
    }
    std::ranges::shuffle(values, std::mt19937{1});
    EXPECT_EQ(tabulate(), rows);
}

} // namespace
} // namespace everycycle::analyzer
