#include "analyzer/session/loaded.hpp"
#include "command/interpreter.hpp"
#include "support/refusal.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

struct ProbeDesk {
    explicit ProbeDesk(const std::string& firmware) : session(firmware) {}

    std::string operator()(const std::string& commands) {
        interpreter.execute(commands);
        return std::exchange(printed, {});
    }
    std::string refusal(const std::string& commands) {
        return test::refusal([&] { interpreter.execute(commands); });
    }

    Loaded session;
    std::string printed;
    Interpreter interpreter{session, [this](std::string_view text) { printed += text; }};
};

TEST(ProbeCommands, AddListAndKill) {
    ProbeDesk desk("probed");
    desk(R"(probe again, spun, "round"; PROBE RETURN twice, R0 / 4.0; PROBE probed.S:24, probed.S:27; Record On main)");
    EXPECT_EQ(desk("RECORD"), "Recording is off.\n");
    EXPECT_THAT(desk("PROBE"), AllOf(ContainsRegex("0: .* 'round'"), HasSubstr("R0 / 4.0 at the return of twice"),
                                     ContainsRegex("3: .* recording on at main")));
    EXPECT_THAT(desk("G, done; PA"),
                AllOf(ContainsRegex("round +4 .* 64 "), ContainsRegex("probed.S:24 to probed.S:27 +4 .* 64 "),
                      ContainsRegex("1.5 +1 +20 +20 +20"), ContainsRegex("2.5 +1 +28 ")));
    EXPECT_THAT(desk("PROBE KILL 0, 2; PROBE"), testing::StartsWith("  0: (0x"));
    EXPECT_EQ(desk("PROBE KILL *; PROBE; RECORD OFF; RECORD"), "No probe is set.\nRecording is off.\n");
}

TEST(ProbeCommands, ReadAParameterByItsName) {
    ProbeDesk desk("marked");
    desk("PROBE ENTRY returns_early, early; G");
    const std::vector<ValueRow> rows = desk.session.snapshot().profile.costs_by_value.at(0).rows;
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows[0].passes, 8);
    EXPECT_EQ(rows[1].passes, 4);
}

TEST(ProbeCommands, ReadAParameterAsItWasPassedAndAFloatAsANumber) {
    ProbeDesk desk("copied");
    desk("PROBE ENTRY count_down, length; PROBE RETURN half, S0; PROBE ENTRY take_apart, pair.second; G");
    const std::vector<CostByValue> tables = desk.session.snapshot().profile.costs_by_value;
    EXPECT_EQ(tables.at(0).rows.at(0).least, 8);
    EXPECT_EQ(tables.at(1).rows.at(0).least, 2.5);
    EXPECT_EQ(tables.at(2).rows.at(0).least, -3);
}

TEST(ProbeCommands, TakeEachCopyOfALineOnce) {
    ProbeDesk desk("copied");
    EXPECT_EQ(desk(R"(PROBE copied.c:12, copied.c:14, "pulse"; PROBE copied.c:26, copied.c:28, "threaded"
                      DEFINE int passes; BS \copied\12, 1, "passes++"; G; radix = 10; passes)"),
              "30\n");
    const Profile profile = desk.session.snapshot().profile;
    // A pass of the spinning loop takes at least three cycles.
    EXPECT_EQ(row_named(profile.regions, "pulse").inclusive.passes, 30);
    EXPECT_GT(row_named(profile.regions, "pulse").inclusive.max, 3 * 99);
    EXPECT_EQ(row_named(profile.regions, "threaded").inclusive.passes, 10);
    EXPECT_GT(row_named(profile.regions, "threaded").inclusive.max, 3 * 49);
    EXPECT_THAT(profile.unmatched_marks, testing::IsEmpty());
}

TEST(ProbeCommands, TakeAMacroOrALoopForOneStatement) {
    ProbeDesk desk("copied");
    EXPECT_EQ(desk(R"(DEFINE int loops; BS copied.c:47, 1, "loops++"; DEFINE int macros; BS copied.c:48, 1, "macros++"
                      G; radix = 10; loops; macros)"),
              "1\n8\n");
}

TEST(ProbeCommands, RunToEachCopyOfALineAndWarnOfALineInAnotherFunction) {
    ProbeDesk desk("copied");
    // Twice in `twice`, and then in `main`.
    desk("G, copied.c:12; T; G, copied.c:12; T; G, copied.c:12");
    EXPECT_EQ(row_named(desk.session.snapshot().profile.functions, "twice").calls, 1);
    EXPECT_EQ(row_named(desk.session.snapshot().profile.functions, "threaded").calls, 1);
    EXPECT_THAT(desk("BS copied.c:16"), HasSubstr("no code, so the start of twice counts"));
}

TEST(ProbeCommands, RefuseWhatCannotWork) {
    ProbeDesk desk("marked");
    EXPECT_THAT(desk.refusal("PROBE ENTRY main + 2, R0"), HasSubstr("no function starts here"));
    EXPECT_THAT(desk.refusal("PROBE ENTRY main, tocks"), HasSubstr("did you mean 'ticks'"));
    EXPECT_THAT(desk.refusal("PROBE RETURN returns_early, early"), HasSubstr("locals are gone"));
    for (const std::string effect : {"1 + ticks++", "(R0 = 1)", "_WBYTE(&ticks, 1)", "exec(\"PROBE KILL *\")"}) {
        EXPECT_THAT(desk.refusal("PROBE ENTRY main, " + effect), HasSubstr("a probe only reads")) << effect;
    }
    EXPECT_THAT(desk.refusal("PROBE main, nested, \"outer\""), HasSubstr("a region named 'outer' already"));
    EXPECT_THAT(desk.refusal("RECORD ON, main; RECORD OFF, main"), HasSubstr("at that address already"));
    EXPECT_THAT(desk.refusal("PROBE KILL 1"), HasSubstr("the last is 0"));
}

TEST(ProbeCommands, ComeAgainInAReplay) {
    ProbeDesk desk("probed");
    desk("RECORD ON, spin; RECORD OFF, spun; G, again; PROBE ENTRY spin, R0; G, looped; PROBE KILL 0; G, done");
    const analyzer::Run run = desk.session.snapshot();
    Session again(run);
    const Interpreter interpreter(again, [](std::string_view) {});
    again.go_to_cycle(run.recipe.span.end);
    EXPECT_EQ(run.profile.costs_by_value.at(0).rows.size(), 4);
    EXPECT_TRUE(again.snapshot().profile == run.profile);
}

} // namespace
} // namespace everycycle::analyzer
