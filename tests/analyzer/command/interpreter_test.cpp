#include "analyzer/command/desk.hpp"

namespace everycycle::analyzer {
namespace {

TEST(PaCommand, ListsRangesAsMicrovisionDoes) {
    Desk desk;
    EXPECT_EQ(desk("PA spin; PA 0x28, 0x29; PA Reset_Handler; G, finish; PA"),
              "  0: spin: (00000022-00000027)\n"
              "     count=2, min=13, max=401, total=414\n"
              "  1: 0x00000028-0x00000029: (00000028-00000029)\n"
              "  2: Reset_Handler: (00000008-00000011)\n"
              "     count=1, min=-1, max=0, total=7\n");
    EXPECT_EQ(desk("PA KILL 2, 1; PA RESET; PA"), "  0: spin: (00000022-00000027)\n");
    desk("PA KILL *");
    EXPECT_TRUE(desk.session.ranges().empty());
}

TEST(PaCommand, ListsAllFunctionsWhereThereIsNoRange) {
    const std::string listing = Desk()("G, finish; PA");
    EXPECT_THAT(listing, testing::StartsWith("Time spent in code without debug info: 0 µs (0%)\n\n"
                                             "Functions sorted by execution time consumption:\n"
                                             "'spin' - Time: 414.000 µs (95%), Calls: 2\n"
                                             "'work' - Time: 17.000 µs (4%), Calls: 1\n"));
    EXPECT_THAT(listing, HasSubstr("Execution times by Modules and Functions:\n"
                                   "App: 'counted', Time: 438.000 µs (100%)\n"
                                   " Module: 'counted.S', Time: 438.000 µs (100%)\n"
                                   "  Function: 'Reset_Handler', Time: 7.000 µs (2%), Calls: 1\n"));
}

TEST(PaCommand, RefusesABadRangeAndKeepsTheOthers) {
    Desk desk;
    desk("PA spin");
    EXPECT_THAT(desk.refusal("PA 0x20, 0x22"), HasSubstr("overlaps"));
    EXPECT_THAT(desk.refusal("PA 0x12"), HasSubstr("needs an end"));
    EXPECT_THAT(desk.refusal("PA 0x14, 0x12"), HasSubstr("lies before the start"));
    EXPECT_THAT(desk.refusal("PA counter"), HasSubstr("is a variable"));
    EXPECT_THAT(desk.refusal("PA KILL 0, 1"), HasSubstr("no range 1"));
    EXPECT_EQ(desk.session.ranges().size(), 1);
}

TEST(RunCommand, StepsIntoOverAndOut) {
    Desk desk;
    EXPECT_EQ(desk("T; $; T 2; $; P; $; R0; T 2; O; $; O; $"),
              "0x00000012\n0x00000016\n0x0000001A\n0x00000000\n0x00000020\n0x0000000C\n");
    EXPECT_EQ(desk("RESET; $; R0 = 2; G spin + 1, 0x26; states"), "0x00000008\n0x000001B9\n");
}

TEST(RunCommand, StepsByLinesInAFile) {
    const test::Scratch scratch;
    const auto line_after = [&](const std::string& choice) {
        // Without optimisation, each of lines 23 to 25 loads an address and a value, and stores.
        Desk desk("scripted_plain.elf");
        desk.script(scratch.write("step.ini", choice + "G, scripted.c:23\nT 2"));
        return desk.session.program()->line_at(desk.session.pc())->line;
    };
    EXPECT_EQ(line_after(""), 25);
    EXPECT_EQ(line_after("STEP INSTRUCTIONS\n"), 23);
}

TEST(RunCommand, SaysWhetherItRan) {
    Desk desk;
    desk("PA spin; RESET; BL");
    EXPECT_FALSE(desk.stop);
    desk("g,spin\nBL");
    EXPECT_EQ(desk.stop->reason, StopReason::Until);
    desk("G");
    EXPECT_EQ(desk.stop->reason, StopReason::Exit);
}

TEST(BreakCommand, SetsListsAndKills) {
    Desk desk;
    EXPECT_EQ(desk("BS spin, 5; BS 0x1B; BS finish, 1, \"R0\"; BL"), "  0: (E 0x00000022) 'spin', CNT=5, enabled\n"
                                                                     "  1: (E 0x0000001A) '0x1B', CNT=1, enabled\n"
                                                                     "  2: (E 0x00000010) 'finish', CNT=1, enabled\n"
                                                                     "     exec (\"R0\")\n");
    // The loop passes spin three times in the first call, so the fifth pass is the second of the next.
    EXPECT_EQ(desk("G; $; G; R0; G; R0"), "0x0000001A\n0x00000063\n0x00000062\n");
    EXPECT_EQ(desk.stop->reason, StopReason::Breakpoint);
    EXPECT_THAT(desk.refusal("BK 0, 3"), HasSubstr("no breakpoint 3"));
    EXPECT_EQ(desk("BK 0, 1; G"), "0x00000018\n");
    EXPECT_EQ(desk.stop->reason, StopReason::Exit);
    EXPECT_EQ(desk("BK *; BL"), "No breakpoint is set.\n");
}

TEST(BreakCommand, ACommandLetsTheTargetRunOnUnlessItSaysOtherwise) {
    Desk desk;
    EXPECT_EQ(desk("BS spin, 1, \"counter += 1; _break_ = R0 == 90\"; G; counter"), "0x0000000E\n");
    EXPECT_THAT(desk.refusal("BS spin, 1, \"EVAL 1 / (R0 - 80)\"; G"), HasSubstr("command:1:19: division"));
    EXPECT_THAT(desk.refusal("BS spin, 1, \"G\""), HasSubstr("cannot run"));
}

TEST(BreakCommand, StopsOnAConditionAsSoonAsItHolds) {
    Desk desk;
    // The second call starts at cycle 29, and each pass takes 4.
    EXPECT_EQ(desk("BS R0 == 90; BL; G; states"), "  0: (C) 'R0 == 90', CNT=1, enabled\n0x00000042\n");
    EXPECT_EQ(desk.stop->reason, StopReason::Breakpoint);

    Desk typed("scripted.elf");
    EXPECT_EQ(
        typed(
            "G, main; BS rounds == 4 && total == 0; G; radix = 10; rounds; BK 0; G, scale; BS factor == 21; G; rounds"),
        "4\n7\n");
}

TEST(BreakCommand, StopsAfterAnAccess) {
    Desk desk("scripted.elf");
    desk("G, main; radix = 10; sensor = 2; DEFINE int reads");
    EXPECT_EQ(desk("BS WRITE total, 2; G; total; BK *"), "4\n");
    EXPECT_EQ(desk("BS WRITE total >= 9; G; total; BK *"), "10\n");
    EXPECT_EQ(desk("BA READ &motors, 8; G; $ > scale && rounds == 4; BK *"), "1\n");
    EXPECT_EQ(desk("BS READ sensor, 1, \"reads++\"; G; reads"), "5\n");
    EXPECT_THAT(desk("BL"), testing::ContainsRegex("A RD 0x2000.... len=4. 'sensor', CNT=1, enabled"));
    EXPECT_THAT(desk.refusal("BS WRITE R0"), HasSubstr("only memory"));
}

TEST(BreakCommand, AndItsKinRefuseTheMiddleOfAnInstruction) {
    Desk desk;
    // A BL takes four bytes.
    for (const char* command : {"BS 0x18", "G, 0x18", "PROBE 0x18, spin", "PROBE work, 0x18", "RECORD ON, 0x18"}) {
        EXPECT_THAT(desk.refusal(command), HasSubstr("0x00000018 is in the middle of the instruction at 0x00000016; "
                                                     "the next one is at 0x0000001A"))
            << command;
    }
    // Two NOPs in its place.
    EXPECT_EQ(desk("_WDWORD(0x16, 0xBF00BF00); G, 0x18; $"), "0x00000018\n");

    // CLR bit takes two bytes.
    Desk mcs51("echo51.ihx");
    EXPECT_THAT(mcs51.refusal("BS finished + 1"), HasSubstr("in the middle"));
    EXPECT_EQ(mcs51("G, finished + 2; $ - finished"), "0x00000002\n");
}

TEST(BreakCommand, DisablesAndEnables) {
    Desk desk;
    EXPECT_EQ(desk("BS spin; BS R0 == 2; BS 0x1A; BD 0, 1; G; $"), "0x0000001A\n");
    EXPECT_THAT(desk("BL"), HasSubstr("'spin', CNT=1, disabled"));
    EXPECT_EQ(desk("BE *; G; R0; BD 0; G; R0"), "0x00000064\n0x00000002\n");
}

TEST(BreakCommand, SeesThoseSetThroughTheSession) {
    Desk desk;
    desk("BS work; BS spin, 2");
    desk.session.set_breakpoints({0x10, 0x22});
    EXPECT_EQ(desk("BL"), "  0: (E 0x00000022) 'spin', CNT=2, enabled\n"
                          "  1: (E 0x00000010) '0x00000010', CNT=1, enabled\n");
}

TEST(Script, TakesCommandsDuringARunButNoSecondRun) {
    Desk desk({.firmware = {test::sample("moods.elf")}});
    desk("G, main; mood = 4");
    desk.session.on_progress([&] {
        EXPECT_THAT(desk.refusal("RESET"), HasSubstr("the target is running"));
        EXPECT_EQ(desk.value("mood"), 4);
        desk.session.interrupt();
    });
    EXPECT_EQ(desk("G; EVAL 1"), "");
    EXPECT_EQ(desk.stop->reason, StopReason::Interrupted);
}

TEST(Script, IsTheSameHoweverItWasSaved) {
    const std::string clean = Desk()("PA spin\nG, finish\nPA\n");
    for (const char* text : {"\xEF\xBB\xBFpa SPIN\r\ng ,Finish\r\nPa\r\n\x1A", "PA spin\rG,finish\rPA",
                             "// Gr\xF6\xDF"
                             "e \x95\x5C\n  PA\tspin; /* \xB2\xE2\n\xCA\xD4 */ G, finish ;;\n\nPA // \xFF",
                             "PA\xC2\xA0spin\nG, finish\nPA"}) {
        EXPECT_EQ(Desk()(text), clean) << text;
    }
    EXPECT_THAT(Desk().refusal(std::string("\xFF\xFEP\0A\0", 6)), HasSubstr("UTF-16"));
}

TEST(Script, DoesNothingIfItsSyntaxIsWrong) {
    Desk desk;
    EXPECT_THAT(desk.refusal("G\nEVLA 1"), HasSubstr("2:1: unknown command 'EVLA'; did you mean 'EVAL'?"));
    EXPECT_EQ(desk.session.cycles(), 0);
    EXPECT_THAT(desk.refusal("RESTE"), HasSubstr("did you mean 'RESET'?"));
    EXPECT_THAT(desk.refusal("MAP 0, 0xFF RAED"), HasSubstr("1:13: expected READ or WRITE or EXEC"));
    EXPECT_THAT(desk.refusal("KILL all"), HasSubstr("1:6: expected FUNC or BUTTON"));
    EXPECT_THAT(desk.refusal("kill"), HasSubstr("KILL needs more"));
}

TEST(Script, SkipsWhatIsForHardwareWithAWarning) {
    Desk desk;
    EXPECT_EQ(desk("MODE COM1 9600, 0, 8, 1\nASSIGN COM1 <S0IN>S0OUT\n_sleep_(100); EVAL 1"),
              "command:1:1: warning: MODE is skipped: it is for a board, its debug adapter or a port of the host\n"
              "command:2:1: warning: ASSIGN is skipped: it is for a board, its debug adapter or a port of the host\n"
              "0x00000001 1\n");
    EXPECT_EQ(
        desk("FUNC f() { int i; for (i = 0; i < 3; i++) _WBYTE(V:0xFFFF, 1), _WDWORD(V:0xFFFF, 1); } f()"),
        "command:1:64: warning: skipped, as this reaches past the end of the scratch space, which holds 64 KiB\n");
}

TEST(Script, TakesACommandsNameForAVariableWhereItCanBeNoCommand) {
    EXPECT_EQ(
        Desk()("DEFINE int t, mode, load\nFUNC void reset() { t *= 2; }\nt = 2; t++; mode = t; load = 1; reset()\n"
               "EVAL t * 100 + mode * 10 + load"),
        "0x00000277 631\n");
}

TEST(Script, EndsAtExit) {
    Desk desk;
    EXPECT_EQ(desk("G, spin; EXIT; G"), "");
    EXPECT_TRUE(desk.interpreter.has_exited());
    EXPECT_EQ(desk("BS spin, 1, \"EXIT\"; G; EVAL 1"), "");
    EXPECT_EQ(desk.value("R0"), 2);
    EXPECT_FALSE(desk.interpreter.has_exited());
}

TEST(Script, HelpsAndCompletes) {
    Desk desk;
    EXPECT_THAT(desk("help bk"), testing::AllOf(HasSubstr("BK *"), testing::Not(HasSubstr("PA"))));
    EXPECT_THAT(desk("HELP"), HasSubstr("PA KILL *"));
    const Program& program = *desk.session.program();
    EXPECT_THAT(complete_command(program, {}, "b").candidates,
                testing::ElementsAre("BA", "BD", "BE", "BK", "BL", "BS", "BUTTON"));
    EXPECT_THAT(complete_command(program, {}, "G; pa re").candidates, testing::ElementsAre("RESET", "Reset_Handler"));
    const Completion symbol = complete_command(program, {}, "EVAL 1+mag");
    EXPECT_EQ(symbol.start, 7);
    EXPECT_THAT(symbol.candidates, testing::ElementsAre("magic"));
    desk("FUNC void warm_up() {}");
    EXPECT_THAT(complete_command(program, desk.interpreter.script_names(), "wa").candidates,
                testing::ElementsAre("warm_up"));
    EXPECT_TRUE(is_unfinished_command("FUNC void f() {\n  int i;\n"));
    EXPECT_FALSE(is_unfinished_command("EVAL 1 +\n"));
}

TEST(Script, TakesTheAddressesOfAn8051) {
    Desk desk({.firmware = {test::sample("echo51.ihx")}});
    // The reset vector is an LJMP, which takes two machine cycles.
    EXPECT_EQ(desk("PA C:0, 2H; PA 0BH, c:0x0D; T; PA"), "  0: C:0x0000-C:0x0002: (FF0000-FF0002)\n"
                                                         "     count=1, min=2, max=2, total=2\n"
                                                         "  1: C:0x000B-C:0x000D: (FF000B-FF000D)\n");
    desk("G, main; _WBYTE(X:1234H, 7); _WBYTE(I:0x90, 8); P1.0 = 0; ticks = 0x102");
    EXPECT_EQ(desk.value("_RBYTE(C:0)"), 0x02);
    EXPECT_EQ(desk.value("mailbox * 10 + _RBYTE(I:90H)"), 78);
    EXPECT_EQ(desk.value("_RBYTE(D:90H)"), 0xFE);
    EXPECT_EQ(desk.value("_RBYTE(&ticks)"), 2);
    EXPECT_EQ(desk.value("(int)0xFFFF"), -1);
    EXPECT_THAT(desk.refusal("BS X:0x100"), HasSubstr("not in code space"));
    EXPECT_THAT(desk.refusal("EVAL Q:1"), HasSubstr("none of C:"));
    EXPECT_THAT(desk.refusal("ready = 1"), HasSubstr("does not say where the __bit 'ready' is"));
}

TEST(Script, FindsSourceLines) {
    Desk desk({.firmware = {test::sample("moods.elf")}});
    const Address crash = desk.interpreter.address_of("crash");
    for (const char* line : {"moods.c:14", "\\moods\\14", "\\\\app\\commands/moods.c\\14"}) {
        EXPECT_EQ(desk.interpreter.address_of(line), crash) << line;
    }
    desk("G, main");
    EXPECT_EQ(desk.value("\\14"), crash);
}

} // namespace
} // namespace everycycle::analyzer
