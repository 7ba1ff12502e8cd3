#include "analyzer/session/loaded.hpp"
#include "budget/budget.hpp"
#include "compare/comparison.hpp"
#include "export/export.hpp"
#include "marks/region_passes.hpp"
#include "report/report.hpp"
#include "session/probes.hpp"
#include "support/refusal.hpp"
#include "support/scratch.hpp"

#include <gmock/gmock.h>

#include <sstream>

namespace everycycle::analyzer {
namespace {

using testing::HasSubstr;

Run finished_run(const std::string& name) {
    Loaded session(name);
    session.go();
    return session.snapshot();
}

class Regions : public testing::Test {
protected:
    [[nodiscard]] const Row& region(std::string_view name) const { return row_named(run.profile.regions, name); }

    /// The line of marked.c that has this comment.
    [[nodiscard]] std::uint32_t line_that(std::string_view comment) const {
        const Program& program = *run.program;
        const std::string source = test::content_of(program.files[Lookup{program}.function("main").source->file]);
        return 1 + std::ranges::count(source.substr(0, source.find("/* " + std::string{comment} + " */")), '\n');
    }

    analyzer::Run run = finished_run("marked");
};

TEST_F(Regions, Nest) {
    EXPECT_EQ(text_of(region("inner")), "2 self 10 5..5 inclusive 10 5..5");
    EXPECT_EQ(text_of(region("outer")), "2 self 24 12..12 inclusive 34 17..17");
}

TEST_F(Regions, OverlapAndShareNoSelf) {
    EXPECT_EQ(text_of(region("first")), "1 self 3 3..3 inclusive 8 8..8");
    EXPECT_EQ(text_of(region("second")), "1 self 14 14..14 inclusive 14 14..14");
}

TEST_F(Regions, Count) {
    // NOP and MOVS, then three rounds of five instructions. A transfer stalls for one cycle, a taken branch for two.
    Counters expected{.instructions = 17, .loads = 6, .stores = 3, .branches = 2};
    expected.cycles[Cause::Execution] = 17;
    expected.cycles[Cause::LoadStore] = 9;
    expected.cycles[Cause::BranchRefill] = 4;
    EXPECT_EQ(region("counted").counters, expected);
    EXPECT_EQ(text_of(region("counted")), "1 self 30 30..30 inclusive 30 30..30");
}

TEST_F(Regions, CountRecursionOnceInTheirTotals) {
    EXPECT_EQ(text_of(region("recursive")), "3 self 37 5..16 inclusive 37 5..37");
    EXPECT_EQ(region("recursive").counters.cycles.total(), 37);
}

TEST_F(Regions, MayBeginAndEndInDifferentCalls) {
    EXPECT_EQ(region("wrapped").inclusive.passes, 3);
    EXPECT_EQ(region("wrapped").inclusive.total, region("wrapped").inclusive.max);
    EXPECT_EQ(region("frame").inclusive.passes, 3);
}

TEST_F(Regions, LeaveOutInterrupts) {
    const Row& steady = region("steady");
    const std::uint64_t passes = 100 + row_named(run.profile.functions, "SysTick_Handler").calls;
    EXPECT_GT(passes, 120);
    EXPECT_EQ(steady.calls, passes);
    EXPECT_EQ(text_of(steady.inclusive), std::to_string(51 * passes) + " 51..51");
    EXPECT_EQ(steady.counters.instructions, 51 * passes);
    EXPECT_GT(steady.elapsed.max, 2 * 51);
}

TEST_F(Regions, MayBeginInAHandlerAndEndInATask) {
    EXPECT_EQ(region("handed over").inclusive.passes, 1);
    EXPECT_GE(region("handed over").elapsed.max, region("handed over").inclusive.max + 18);
}

TEST_F(Regions, LeaveOutOtherTasks) {
    EXPECT_EQ(text_of(region("helping")), "5 self 305 61..61 inclusive 305 61..61");
    const Row& yields = region("yields");
    EXPECT_EQ(yields.inclusive.passes, 5);
    EXPECT_EQ(yields.inclusive.min, yields.inclusive.max);
    EXPECT_LT(yields.inclusive.max, 61);
    EXPECT_GT(yields.elapsed.min, yields.inclusive.max + 61);
}

TEST_F(Regions, HaveCausesThatAddUp) {
    Cycles self = 0;
    for (const Row& row : run.profile.regions) {
        EXPECT_EQ(row.counters.cycles.total(), row.inclusive.total) << row.name;
        EXPECT_EQ(row.causes.total(), row.self.total) << row.name;
        self += row.self.total;
    }
    EXPECT_LE(self, run.profile.cycles);
}

TEST_F(Regions, ThatMissAMarkAreReportedWithItsLine) {
    using enum UnmatchedMark::Kind;
    std::vector<std::tuple<std::string, UnmatchedMark::Kind, std::uint32_t, std::uint64_t>> found;
    found.reserve(run.profile.unmatched_marks.size());
    for (const UnmatchedMark& mark : run.profile.unmatched_marks) {
        found.emplace_back(mark.region, mark.kind, mark.line, mark.times);
    }
    EXPECT_EQ(found, (decltype(found){{"jumped", NotEnded, line_that("is jumped out of"), 36},
                                      {"leaky", NotEnded, line_that("returns early"), 4},
                                      {"never begun", NotBegun, line_that("has no beginning"), 1},
                                      {"never ended", LeftOpen, line_that("has no end"), 1}}));
    EXPECT_EQ(region("leaky").calls, 8);
    EXPECT_EQ(text_of(region("jumped")), "0 self 0 inclusive 0");
    EXPECT_EQ(region("catches").inclusive.passes, 12);
    EXPECT_EQ(region("catches").self, region("catches").inclusive);
}

TEST_F(Regions, AreTheSameOnEachEngineAndHoweverTheRunIsCut) {
    Session stepped({.firmware = sample_image("marked"), .engine = sim::EngineChoice::Unicorn});
    for (Cycles cycle = 37; stepped.go_to_cycle(cycle).reason == StopReason::Until; cycle += 37) {
        std::ignore = stepped.snapshot();
    }
    EXPECT_TRUE(stepped.snapshot().profile == run.profile);
}

TEST_F(Regions, ThatAreOpenAtAResetOfTheFiguresAddToTheTotalsOnly) {
    Loaded session("marked");
    session.go(region("inner").addresses.first + 4);
    session.reset_figures();
    session.go();
    EXPECT_EQ(text_of(row_named(session.snapshot().profile.regions, "inner")), "1 self 8 5..5 inclusive 8 5..5");
}

TEST_F(Regions, HaveASlowestPassToGoTo) {
    Session again(run);
    again.go_to_slowest(region("recursive"));
    EXPECT_EQ(again.pc(), region("recursive").addresses.first);
    EXPECT_EQ(again.registers()[0].value, 2);
}

TEST_F(Regions, TellListenersOfTheirOutermostPasses) {
    Loaded session("marked");
    std::vector<Cycles> lengths;
    const auto note = [&](CycleSpan pass) { lengths.push_back(pass.length()); };
    session.probes().watch_region("recursive", note);
    session.probes().watch_function(session.address("recursive"), note);
    EXPECT_THAT(test::refusal([&] { session.probes().watch_region("recursiv", note); }), HasSubstr("did you mean"));
    session.go();
    std::ignore = session.snapshot();
    EXPECT_THAT(lengths, testing::ElementsAre(37, 2 + 37 + 6));
}

TEST(RegionPasses, AddUpBeyondWhatASampleHolds) {
    const Program program;
    CallTree tree{program};
    OpenPasses context{tree, {}};
    const bool recording = true;
    const RegionPasses::Listener nobody;
    RegionPasses passes{context, recording, nobody};
    MarkSite site;
    passes.begin(site, 0);
    passes.end(site.region, 0);
    // Two instructions in each cycle.
    constexpr std::uint32_t length = 200'000'000;
    for (Cycles start = 0; start < Cycles{30} * length; start += length) {
        ASSERT_TRUE(passes.can_count_at_once(site.region));
        passes.count_at_once(site.region, start, {{2 * length}, length});
    }
    Row row;
    passes.add_to([&](RegionId) -> Row& { return row; }, Cycles{30} * length, Hertz{1'000'000});
    EXPECT_EQ(row.counters.instructions, 12'000'000'000);
    EXPECT_EQ(row.causes[Cause::Execution], 6'000'000'000);
}

TEST_F(Regions, AreInEveryKindOfReport) {
    const std::string unmatched = "marked.c:" + std::to_string(line_that("has no beginning"));
    EXPECT_THAT(to_text(describe_run(run, {}), 0),
                testing::AllOf(testing::ContainsRegex("counted +17 +6 +3 +2 "), HasSubstr(unmatched)));
    EXPECT_THAT(to_json(run, {}),
                testing::AllOf(testing::ContainsRegex(R"("name":"outer",.*"count":2,"self":."total":24)"),
                               HasSubstr(R"("instructions":17,"loads":6,"stores":3,"branches":2)"),
                               HasSubstr(unmatched)));
    EXPECT_THAT(to_csv(run, {.parts = {Part::Regions}}), testing::ContainsRegex("\nouter,marked.c:[0-9]+,2,24,12,12,"));
    EXPECT_THAT(to_html(run), testing::AllOf(HasSubstr("handed over"), HasSubstr(unmatched)));
    EXPECT_THAT(to_perfetto(run),
                testing::ContainsRegex(R"("ph":"b","cat":"region","name":"outer",[^}]*"cycles":17,)"));
}

TEST_F(Regions, AreHeldToBudgetsAndCompared) {
    const test::Scratch scratch;
    const Budget budget(scratch.write("budget.toml", "[regions.outer]\ninclusive = 16\nself = 12\n"));
    const std::vector<BudgetVerdict> verdicts = budget.check(run);
    ASSERT_EQ(verdicts.size(), 2);
    EXPECT_EQ(verdicts[0].measured, 17);
    EXPECT_EQ(verdicts[1].measured, 12);

    const Comparison comparison = compare_runs(run, finished_run("marked_slower"), 0.02);
    EXPECT_THAT(comparison.failures, testing::Contains(HasSubstr("region inner: 5 -> 2,005")));
}

} // namespace
} // namespace everycycle::analyzer
