#include "analyzer/command/desk.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

// The host's compiler runs the same text.
#define BOTH_WAYS(name, ...)                                                                                           \
    int name(int n) __VA_ARGS__ constexpr const char* name##_text = "FUNC int " #name "(int n) " #__VA_ARGS__;

BOTH_WAYS(collatz, {
    int steps;
    for (steps = 0; n > 1; ++steps) {
        n = n % 2 != 0 ? 3 * n + 1 : n / 2;
    }
    return steps;
})

BOTH_WAYS(winding, {
    unsigned char sum = 250;
    int i = 0;
again:
    do {
        switch (i++ % 5) {
        case 0: sum += 3; break;
        default: sum ^= n; continue;
        case 1 + 1: {
            const short inner = sum * 300;
            sum = inner < 0 ? 7 : 9;
        }
        }
        if (sum > 200) {
            break;
        }
        if (sum > 100) {
            sum -= 50;
        } else if (sum > 8) {
            sum <<= 2;
        } else {
            sum--;
        }
    } while (i < n);
    while (n-- > 20) {
        goto again;
    }
    return sum * 100 + i;
})

TEST(DebugFunction, ComputesWhatCDoes) {
    Desk desk;
    desk(collatz_text);
    desk(winding_text);
    for (int n = 0; n < 30; ++n) {
        EXPECT_EQ(desk.value("collatz(" + std::to_string(n) + ")"), collatz(n)) << n;
        EXPECT_EQ(desk.value("winding(" + std::to_string(n) + ")"), winding(n)) << n;
    }
}

TEST(DebugFunction, IsWrittenAsScriptsWriteIt) {
    EXPECT_EQ(Desk()("Func Twice\r\n(uchar Small, float gain)\r\n{\r\n"
                     "  unsigned result; bit odd; // \xB2\xE2\r\n"
                     "  IF (small) result = 2 *\r\n small * GAIN; ELSE RETURN (9);\r\n"
                     "  odd = 2; return result + odd + later;\r\n"
                     "}\r\ndefine unsigned long later;\r\nlater = 1000\r\nradix = 10; TWICE(259, 1.5); twice(0, 0)"),
              "1010\n9\n");
}

TEST(DebugFunction, PrintsAsCDoes) {
    Desk desk("scripted.elf");
    EXPECT_EQ(desk(R"(printf("%d %u %04X %5.2f %c|%-4s|%lu%% %bd " "%g\n", -1, -1, 171, 2.5, 65, "ab", 7, 3.9, 4))"),
              "-1 4294967295 00AB  2.50 A|ab  |7% 3 4\n");
    EXPECT_EQ(desk(R"(printf("%d ", 0xFFFFFFFF); printf("%d\nopen", 1 << 40))"), "-1 1099511627776\nopen\n");
    // What the firmware holds is neither a format, nor a command, nor a control sequence.
    EXPECT_EQ(desk(R"(G, main; printf("%s\n", greeting))"), "EXIT %d\n");
    EXPECT_THAT(desk.refusal("printf(greeting)"), HasSubstr("in double quotes"));
    EXPECT_THAT(desk.refusal("exec(greeting)"), HasSubstr("in double quotes"));
    EXPECT_THAT(desk.refusal(R"(printf("%d"))"), HasSubstr("lacks a value"));
}

TEST(DebugFunction, HasTheBuiltIns) {
    Desk desk;
    desk("FUNC void start(void) { exec(\"BS spin; G\"); memset(&counter, 3, R0); exec(\"BK *\"); }\nstart()");
    EXPECT_EQ(desk.value("counter"), 0x030303);
    EXPECT_EQ(desk.stop, std::nullopt);
    EXPECT_EQ(desk("_WDOUBLE(U:8, __sqrt(2.25) + __log10(100) + __cos(0)); _RDOUBLE(U:8); _RBYTE(V:8)"),
              "4.5\n0x00000000\n");
    EXPECT_EQ(desk.value("_TaskRunning_(work) * 10 + _TaskRunning_(\"=HYPERLINK(<b>,'x')|--\")"), 10);

    std::vector<std::int64_t> drawn{desk.value("rand(7)")};
    std::generate_n(std::back_inserter(drawn), 200, [&] { return desk.value("rand(0)"); });
    EXPECT_THAT(drawn, testing::Each(testing::AllOf(testing::Ge(0), testing::Le(32767))));
    EXPECT_GT(std::ranges::max(drawn) - std::ranges::min(drawn), 30000);
    EXPECT_EQ(desk.value("rand(7)"), drawn[0]);
}

TEST(DebugFunction, AsksForNumbersOnly) {
    Desk desk;
    EXPECT_THAT(desk.refusal("getint(\"Speed?\")"), HasSubstr("no answer came to 'Speed?'"));
    desk.interpreter.attendance().ask = [](const std::string& prompt) { return prompt; };
    EXPECT_EQ(desk("radix = 10; getlong(\" -0x10\"); getdbl(\"2.5\")"), "-16\n2.5\n");
    EXPECT_THAT(desk.refusal("getint(\"R0 = 1\")"), HasSubstr("not a number"));
}

TEST(DebugFunction, CanBeReplacedListedAndKilled) {
    Desk desk;
    desk("FUNC one() { return 1; }\nFUNC long both(char a) { return one() + a; }\nSIGNAL void beat() { twatch(1); }");
    EXPECT_EQ(desk("both(1); FUNC one() { return 5; } both(1); DIR UFUNC; DIR SIGNAL"),
              "0x00000002\n0x00000006\n  FUNC long both(char a)\n  FUNC int one()\n  SIGNAL void beat()\n");
    EXPECT_THAT(desk.refusal("KILL FUNC one; both(1)"), HasSubstr("2:33: this function has been killed"));
    EXPECT_EQ(desk("KILL FUNC *; DIR UFUNC"), "");
}

TEST(DebugFunction, SaysWhatIsWrongAndWhere) {
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"FUNC f() {\n int i\n i = 1; }", "3:2: expected ';'"},
             {"FUNC f() {\n return 1 / 0; }\nf()", "2:9: division by zero"},
             {"FUNC f() {\n exec(\"BL; BK 7\"); }\nf()", "2:12: there is no breakpoint 7"},
             {"FUNC f() { break; }", "1:12: 'break' belongs in a loop"},
             {"FUNC f() { goto away; }", "1:17: this function has no label"},
             {"FUNC f() { lung x; }", "1:12: unknown type 'lung'"},
             {"FUNC f() { twatch(1); }", "1:12: twatch can only be a statement of a SIGNAL"},
             {"FUNC f() { f(); } f()", "cannot call itself"},
             {"FUNC f(int a) {} f()", "expected the arguments of int f(int a)"},
             {"FUNC f() { spin(3); } f()", "can call only debug functions"},
             {"FUNC f() {", "expected a statement or '}'"},
             {"FUNC f() {\n  while (1) R0; } f()", "2:3: stopped after 2,000,000 passes"},
             {"SIGNAL void s() { for (;;) { if (0) twatch(1); } } s()", "no simulated time went by"},
         }) {
        EXPECT_THAT(Desk().refusal(text), HasSubstr(cause)) << text;
    }
}

TEST(SignalFunction, WaitsForCyclesAndSecondsWithoutDrift) {
    Desk desk;
    // At 1 MHz both are due every 50 cycles, and no instruction takes more than 5.
    desk("DEFINE int ticks, late\n"
         "FUNC void note(long due) { ticks++; if (states < due || states > due + 4) late++; }\n"
         "SIGNAL void by_cycles(int n) { long due; while (1) { twatch(n); note(due += n); } }\n"
         "SIGNAL void by_time(void) { long due; while (1) { swatch(50e-6); note(due += 50); } }\n"
         "by_cycles(50); by_time()");
    EXPECT_EQ(desk("SIGNAL STATE"), "  0: by_cycles waits until cycle 50\n  1: by_time waits until 50.0 µs\n");
    EXPECT_THAT(desk("by_time()"), HasSubstr("warning: skipped, as by_time is running already"));
    EXPECT_EQ(desk("G, finish; radix = 10; states; ticks; late"), "438\n16\n0\n");
}

TEST(SignalFunction, SuppliesReadsAndSeesWritesAndIsReplayed) {
    Desk desk("scripted.elf");
    EXPECT_EQ(desk("G, main\n"
                   "SIGNAL void feed() { int n; while (1) { rwatch(&sensor); sensor = ++n; } }\n"
                   "SIGNAL void show() { int i; for (i = 0; i < 4; i++) { wwatch(total); printf(\"%d \", total); } }\n"
                   "feed(); show(); G"),
              "1 3 6 10 \n");
    EXPECT_EQ(desk.value("total"), 55);
    EXPECT_THAT(desk("SIGNAL STATE"), testing::MatchesRegex("  0: feed waits for a read of 0x2000....\n"));

    Session replay(desk.session.snapshot());
    EXPECT_EQ(replay.go().reason, StopReason::Exit);
    std::uint8_t total = 0;
    replay.read_memory(desk.value("&total"), {&total, 1});
    EXPECT_EQ(total, 55);
}

TEST(SignalFunction, StopsTheTargetAndEndsWithAResetOrAMistake) {
    Desk desk;
    desk("SIGNAL void halt(int after) { while (1) { twatch(after); _break_ = 1; } }");
    EXPECT_EQ(desk("halt(7); G; states"), "0x00000007\n");
    EXPECT_EQ(desk.stop->reason, StopReason::Breakpoint);
    EXPECT_EQ(desk("SIGNAL KILL halt; SIGNAL STATE; halt(9); RESET; SIGNAL STATE"),
              "No signal function is running.\nNo signal function is running.\n");
    EXPECT_THAT(desk.refusal("SIGNAL void bad() { twatch(20);\n exec(\"G\"); }\nbad(); G"),
                HasSubstr("2:8: the target is running"));
    desk("G");
    EXPECT_EQ(desk.stop->reason, StopReason::Exit);
}

TEST(SignalFunction, DrivesAndWatchesPinsSerialPortsAndVoltages) {
    Desk desk("wired.elf", "stm32f103");
    const test::Scratch scratch;
    EXPECT_EQ(desk("SIGNAL void press() { swatch(0.001); ADC1_IN3 = VREF * 1000.2 / 4096; PORTA.0 = 1; }\n"
                   "SIGNAL void lamp() { wwatch(PORTB); printf(\"lamp %d at %d\\n\", PORTB.1, sample); S1IN = 'H'; }\n"
                   "SIGNAL void reply() { wwatch(S1OUT); printf(\"%c\\n\", S1OUT); _break_ = 1; }\n"
                   "SLOG >" +
                   scratch.path("serial.txt") + "\nASSIGN WIN <S1IN>S1OUT; press(); lamp(); reply(); G"),
              "lamp 1 at 1000\nI\n");
    EXPECT_EQ(test::content_of(scratch.path("serial.txt")), "I");
    EXPECT_THAT(desk("DIR VTREG"), HasSubstr("  CLOCK = 0x007A1200\n"));
}

TEST(DebugFunction, WarnsOfANameThatACommandWouldTake) {
    Desk desk;
    EXPECT_THAT(desk("FUNC int g(int n) { return n; }"), HasSubstr("g(...) still means the command g"));
    EXPECT_EQ(desk("FUNC int t() { return 1; } FUNC int e(int n) { return n; } radix = 10; t(); e(2)"), "1\n2\n");
}

TEST(SignalFunction, TalksToAn8051) {
    Desk desk("echo51.ihx");
    EXPECT_EQ(desk("XTAL = 11059200; G, finished\n"
                   "SIGNAL void say() { twatch(CLOCK / 100); SIN = 'o'; wwatch(SOUT); SIN = 'k'; }\n"
                   "SIGNAL void hear() { while (1) { wwatch(SOUT); printf(\"%c\", SOUT); _break_ = SOUT == 'K'; } }\n"
                   "say(); hear(); G; radix = 10; CLOCK"),
              "OK\n921600\n");
}

TEST(SignalFunction, WakesOnceForAnAddressThoughItsVariableIsWrittenByBytes) {
    // count is cleared, and then raised 300 times, before work_wide_delay.
    EXPECT_EQ(Desk("echo51.ihx")("DEFINE int wakes; SIGNAL void s() { while (1) { wwatch(&count); wakes++; } }\n"
                                 "G, work_global_counter; s(); G, work_wide_delay; EVAL wakes"),
              "0x0000012D 301\n");
}

TEST(Toolbox, KeepsAndPressesButtons) {
    Desk desk;
    const std::string script = "DEFINE BUTTON \"Up\", \"counter += 2\"\ndefine button \"Bad\",\"1 / 0\"";
    desk(script);
    desk(script);
    EXPECT_THAT(desk.interpreter.buttons(), testing::ElementsAre("Up", "Bad"));
    EXPECT_EQ(desk("BUTTON 1; BUTTON 1; counter"), "0x00000004\n");
    EXPECT_THAT(desk.refusal("BUTTON 2"), HasSubstr("2:22: division by zero"));
    EXPECT_EQ(desk("KILL BUTTON 1; BUTTON; KILL button *; BUTTON"), "  1: Bad: 1 / 0\nNo button is defined.\n");
}

} // namespace
} // namespace everycycle::analyzer
