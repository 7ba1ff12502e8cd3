// Expected values are counted from Intel's MCS-51 user's manual and the derivatives' data sheets.
#include "sim/mcs51/rig.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace everycycle::sim::mcs51 {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::uint8_t tcon = 0x88;
constexpr std::uint8_t tl0 = 0x8A;
constexpr std::uint8_t tl1 = 0x8B;
constexpr std::uint8_t th0 = 0x8C;
constexpr std::uint8_t t2con = 0xC8;

/// A program whose handlers only return, or do what `handlers` says at its own `.org`.
std::string with_vectors(const std::string& start, const std::string& handlers = "") {
    return "ljmp start;" +
           (handlers.empty() ? ".org 3; reti; .org 0x0B; reti; .org 0x13; reti; .org 0x1B; reti" : handlers) +
           "; .org 0x100; start:;" + start;
}

std::vector<Cycles> intervals(std::vector<Cycles> cycles) {
    EXPECT_GT(cycles.size(), 3);
    std::adjacent_difference(cycles.begin(), cycles.end(), cycles.begin());
    return {cycles.begin() + std::min<std::size_t>(2, cycles.size()), cycles.end()};
}

/// The cycles between the interrupts of a program that sleeps between them.
std::vector<Cycles> periods(const std::string& setup, unsigned interrupt, const std::string& target = "8052",
                            const std::string& handler = "reti") {
    Rig rig{with_vectors(setup + "; setb ea; again: orl pcon,#1; sjmp again",
                         ".org " + std::to_string(8 * interrupt + 3) + ";" + handler),
            target};
    rig.run(400'000);
    return intervals(rig.entries_of(interrupt));
}

TEST(Timer, CountsTheCyclesFromItsStartThroughItsStop) {
    Rig rig{"mov tmod,#1; setb tr0; nop; mul ab; clr tr0; nop; sjmp ."};
    rig.run();
    EXPECT_EQ(rig.direct(tl0), 6);
}

TEST(Timer, EachModeHasItsPeriod) {
    EXPECT_THAT(periods("setb et0; setb tr0", 1), Each(8192));
    EXPECT_THAT(periods("mov tmod,#0x10; setb et1; setb tr1", 3), Each(65536));
    EXPECT_THAT(periods("mov tmod,#2; mov th0,#156; setb et0; setb tr0", 1), Each(100));
    EXPECT_THAT(periods("mov tmod,#3; setb et0; setb tr0", 1), Each(256));
    EXPECT_THAT(periods("mov tmod,#3; setb et1; setb tr1", 3), Each(256));
    EXPECT_THAT(periods("mov rcap2h,#0xFC; mov rcap2l,#0x18; setb et2; setb tr2", 5, "8052", "clr tf2; reti"),
                Each(1000));
    EXPECT_THAT(periods("mov rcap2h,#0xFC; mov t2con,#5; setb et2", 5, "8052", "clr tf2; reti"), Each(65536));
}

TEST(Timer, Mode0CountsInFiveBitsOfTheLowByte) {
    Rig rig{"setb tr0; mov r2,#49; djnz r2,.; clr tr0; sjmp ."};
    rig.run();
    EXPECT_EQ(rig.direct(th0), 100 / 32);
    EXPECT_EQ(rig.direct(tl0), 100 % 32);
}

TEST(Timer, KeepsItsCountThroughAChangeOfMode) {
    Rig rig{"mov tmod,#1; setb tr0; mov r2,#9; djnz r2,.; mov tmod,#2; nop; clr tr0; sjmp ."};
    rig.run();
    EXPECT_EQ(rig.direct(tl0), 1 + 18 + 2 + 1 + 1);
}

TEST(Timer, OverflowsThatNobodyLookedAtDoNotSetTheFlagLater) {
    Rig rig{
        "mov tmod,#2; mov th0,#156; mov tl0,#156; setb tr0; mov r2,#175; djnz r2,.; clr tf0; mov 0x30,tcon; sjmp ."};
    rig.run();
    EXPECT_EQ(rig.direct(0x30), 0x10);
}

TEST(Timer, GateAndCounterModesFollowThePins) {
    Rig gated{"mov tmod,#9; clr p3.2; setb tr0; nop; setb p3.2; nop; nop; clr p3.2; nop; sjmp ."};
    gated.run();
    EXPECT_EQ(gated.direct(tl0), 3);

    Rig counting{"mov tmod,#0x50; setb tr1; sjmp ."};
    counting.run();
    for (int edge = 0; edge < 7; ++edge) {
        counting.drive("P3", 5, edge % 2 != 0);
    }
    EXPECT_EQ(counting.direct(tl1), 4);
}

TEST(Timer2, CapturesAndReloadsOnT2ex) {
    Rig capture{"mov t2con,#0x0D; mov r2,#10; djnz r2,.; clr p1.1; nop; clr tr2; sjmp ."};
    capture.run();
    EXPECT_EQ(capture.direct(0xCA), 22);
    EXPECT_EQ(capture.direct(t2con) & 0xC0, 0x40);

    Rig reload{"mov rcap2l,#0x80; mov t2con,#0x0C; nop; clr p1.1; nop; clr tr2; sjmp ."};
    reload.run();
    EXPECT_EQ(reload.direct(0xCC), 0x82);
}

TEST(Timer2, CountsDownToItsReloadValue) {
    Rig rig{"mov 0xC9,#1; clr p1.1; mov rcap2l,#2; mov tl2,#4; setb tr2; nop; nop; nop; nop; clr tr2; sjmp ."};
    rig.run();
    EXPECT_EQ(rig.direct(0xCD) << 8 | rig.direct(0xCC), 0xFFFD);
    EXPECT_EQ(rig.direct(t2con), 0x80);
}

TEST(Timer, DerivativesPrescaleAsTheyAreTold) {
    const std::string hundred = "mov tmod,#2; mov th0,#156; setb et0; setb tr0";
    EXPECT_THAT(periods(hundred, 1, "stc89-6t"), Each(100));
    EXPECT_THAT(periods(hundred, 1, "ds80c320"), Each(300));
    EXPECT_THAT(periods("orl 0x8E,#8;" + hundred, 1, "ds80c320"), Each(100));
    EXPECT_THAT(periods(hundred, 1, "stc15"), Each(1200));
    EXPECT_THAT(periods("mov 0x8E,#2;" + hundred, 1, "efm8"), Each(4800));
    EXPECT_THAT(periods("mov 0x8E,#8;" + hundred, 1, "c8051f120"), Each(100));
    EXPECT_THAT(periods("orl 0x8E,#0x80; mov th0,#0xFC; mov tl0,#0x18; setb et0; setb tr0", 1, "stc15"), Each(1000));
    EXPECT_THAT(periods("mov 0xD6,#0xFC; mov 0xD7,#0x18; orl 0x8E,#0x14; mov 0xAF,#4", 12, "stc15"), Each(1000));
    EXPECT_THAT(
        periods("mov 0x93,#0xFF; mov 0x95,#0xFF; mov 0x91,#4; mov 0xE6,#0x80", 14, "efm8", "anl 0x91,#0x7F; reti"),
        Each(256 * 12));
}

TEST(SfrPages, AnInterruptSelectsItsOwnAndRetiTheFormer) {
    const std::string timer4 = "mov 0x84,#2; mov 0xCB,#0xFF; mov 0xCD,#0xFF; mov 0xC8,#4; mov 0x84,#0; mov 0xE7,#4";
    EXPECT_THAT(periods(timer4, 16, "c8051f120", "anl 0xC8,#0x7F; reti"), Each(256 * 12));
    Rig rig{
        with_vectors(timer4 + "; setb ea; orl pcon,#1; clr ea; sjmp .", ".org 0x83; mov 0x30,0x84; mov 0xC8,#0; reti"),
        "c8051f120"};
    rig.run();
    EXPECT_EQ(rig.direct(0x30), 2);
    EXPECT_EQ(rig.direct(0x84), 0);
}

TEST(Clock, FollowsWhatTheFirmwareProgrammes) {
    Rig pll{
        "mov 0x84,#15; mov 0x8A,#0x83; mov 0x8E,#4; mov 0x89,#3; wait: mov a,0x89; jnb acc.4,wait; mov 0x97,#2; sjmp .",
        "c8051f120"};
    EXPECT_EQ(pll.machine.clock().rate().value, 24'500'000 / 8);
    pll.run();
    EXPECT_EQ(pll.machine.clock().rate().value, 98'000'000);

    Rig divided{"mov 0xA9,#0x13; sjmp .", "efm8"};
    divided.run();
    EXPECT_EQ(divided.machine.clock().rate().value, 24'000'000);
}

TEST(Interrupt, TheResponseTakesThreeCyclesAndTheRestOfAnInstruction) {
    const auto latency = [](const std::string& after_start) {
        Rig rig{with_vectors("mov tmod,#2; mov tl0,#0xFE; mov ie,#0x82; setb tr0;" + after_start + "; clr ea; sjmp .")};
        rig.run();
        return rig.events_of(TraceKind::ExceptionLatency).at(0).link;
    };
    EXPECT_EQ(latency("nop; nop; nop; nop"), 3);
    EXPECT_EQ(latency("nop; nop; mul ab"), 6);
    // The manual's worst case: a write to IP, then a multiplication.
    EXPECT_EQ(latency("nop; nop; mov ip,#0; mul ab"), 8);
}

TEST(Interrupt, OneInstructionRunsAfterEachReti) {
    Rig rig{with_vectors("clr p3.2; mov ie,#0x81; inc r2; inc r2; inc r2; inc r2; sjmp .", ".org 3; inc r3; reti")};
    rig.run_to(0x109);
    EXPECT_EQ(rig.direct(2), 4);
    EXPECT_EQ(rig.direct(3), 4);
}

TEST(Interrupt, PriorityDecidesAndThenTheNumber) {
    const std::string handlers = ".org 0x0B; mov @r0,#1; inc r0; reti; .org 0x1B; mov @r0,#3; inc r0; reti";
    for (const auto& [priorities, first] : {std::pair{"0", 1}, {"8", 3}, {"10", 1}}) {
        Rig rig{with_vectors(
            std::string{"mov r0,#0x30; mov tcon,#0xA0; mov ip,#"} + priorities + "; mov ie,#0x8A; sjmp .", handlers)};
        rig.run();
        EXPECT_THAT(rig.read(0x30, 2), ElementsAre(first, 4 - first));
    }
}

TEST(Interrupt, OnlyAHigherPriorityPreempts) {
    const std::string handlers = ".org 0x0B; setb tf1; nop; nop; mov 0x30,r2; reti; .org 0x1B; inc r2; reti";
    for (const bool higher : {false, true}) {
        Rig rig{with_vectors(std::string{higher ? "setb pt1" : "nop"} + "; mov ie,#0x8A; setb tf0; sjmp .", handlers)};
        rig.run();
        EXPECT_EQ(rig.direct(0x30), higher ? 1 : 0);
        EXPECT_EQ(rig.direct(2), 1);
    }
}

TEST(Interrupt, AnEdgeOnAPinInterruptsOnce) {
    Rig rig{with_vectors("setb it1; mov ie,#0x84; sjmp .")};
    EXPECT_EQ(rig.run().reason, StopReason::Halted);
    rig.drive("P3", 3, false);
    rig.run();
    EXPECT_EQ(rig.entries_of(2).size(), 1);
    EXPECT_EQ(rig.direct(tcon), 0x04);
}

TEST(Interrupt, EaIsTracedAsAMask) {
    Rig rig{"setb ea; clr ea; mul ab; setb ea; sjmp ."};
    rig.run();
    ASSERT_EQ(rig.events_of(TraceKind::Mask).size(), 1);
    ASSERT_EQ(rig.events_of(TraceKind::Unmask).size(), 1);
    EXPECT_EQ(rig.events_of(TraceKind::Unmask)[0].cycle - rig.events_of(TraceKind::Mask)[0].cycle, 5);
}

TEST(Port, AReadSeesThePinsAndAnUpdateTheLatch) {
    Rig rig{"mov 0x30,p1; anl p1,#0x7F; sjmp ."};
    rig.drive("P1", 0, false);
    rig.run();
    EXPECT_EQ(rig.direct(0x30), 0xFE);
    rig.drive("P1", 0, true);
    EXPECT_EQ(rig.board.terminals().ports.at("P1").levels(), 0x7F);
}

TEST(Power, IdleKeepsTheTimersRunningAndPowerDownStopsThem) {
    Rig idle{with_vectors("mov tmod,#1; mov ie,#0x82; setb tr0; orl pcon,#1; clr tr0; sjmp .")};
    idle.run();
    EXPECT_EQ(idle.events_of(TraceKind::Wake).at(0).cycle - idle.events_of(TraceKind::Sleep).at(0).cycle,
              65536 - 2 + 1);
    EXPECT_EQ(idle.direct(0x87), 0);

    Rig down{with_vectors("mov ie,#0x83; setb it0; setb tr0; orl pcon,#2; inc r2; clr ea; sjmp .")};
    EXPECT_EQ(down.run().reason, StopReason::Halted);
    EXPECT_EQ(down.direct(2), 0);
    down.drive("P3", 2, false);
    down.run();
    EXPECT_EQ(down.direct(2), 1);
}

/// The cycles from one byte to the next when the firmware sends as fast as it can.
std::vector<Cycles> frame_times(const std::string& setup, const std::string& target = "8052") {
    return periods(setup + "; setb es; setb ti", 4, target, "clr ti; mov sbuf,#65; reti");
}

TEST(Spi, AByteTakesEightPeriodsOfItsClock) {
    // The handler's entry, its first instruction and the write take 1 + 4 + 2 + 2 clocks.
    EXPECT_THAT(periods("mov 0xA2,#9; setb 0xF8; setb 0xAE; mov 0xA3,a", 6, "efm8", "clr 0xFF; mov 0xA3,a; reti"),
                Each(8 * 2 * (9 + 1) + 9));
    Rig rig{"setb 0xF8; mov 0x9B,a; jnb 0xFF,.; mov 0x30,0x9B; sjmp .", "c8051f120"};
    rig.run();
    EXPECT_EQ(rig.direct(0x30), 0xFF);
    EXPECT_THAT(rig.machine.assumptions().back().text, testing::HasSubstr("nothing is connected to SPI0"));
}

TEST(Uart, SendsAtItsBaudRate) {
    const std::string timer1 = "mov tmod,#0x20; mov th1,#0xFD; setb tr1;";
    EXPECT_THAT(frame_times(timer1 + "mov scon,#0x40"), Each(10 * 32 * 3));
    EXPECT_THAT(frame_times(timer1 + "mov pcon,#0x80; mov scon,#0xC0"), Each(11 * 16 * 3));
    EXPECT_THAT(frame_times("mov rcap2h,#0xFF; mov rcap2l,#0xDC; mov t2con,#0x34; mov scon,#0x40"),
                Each(10 * 16 * 36 / 6));
    EXPECT_THAT(frame_times("mov 0xD6,#0xFE; mov 0xD7,#0xE0; orl 0x8E,#0x14; mov scon,#0x40", "stc15"),
                Each(10 * 4 * 288));
    EXPECT_THAT(frame_times(timer1 + "mov th1,#0x96; mov 0x8E,#8", "efm8"), Each(10 * 2 * 106));
}

TEST(Uart, EchoesTheConsoleWithoutLosingAByte) {
    Rig rig{
        "mov tmod,#0x20; mov th1,#0xFD; setb tr1; mov scon,#0x50;"
        "next: jnb ri,.; mov a,sbuf; mov sbuf,a; jnb ti,.; clr ti; mov sbuf,a; jnb ti,.; clr ti; clr ri; sjmp next"};
    rig.board.terminals().console.send("hi!");
    EXPECT_EQ(rig.run().reason, StopReason::Halted);
    EXPECT_EQ(rig.console, "hhii!!");
    EXPECT_THAT(rig.board.input_hint(), testing::HasSubstr("serial input"));
}

TEST(Uart, WithoutABaudClockItsRateIsAnAssumption) {
    Rig rig{assemble("mov scon,#0x40; mov sbuf,#65; jnb ti,.; sjmp ."), {.target = "8051", .clock = Hertz{11'059'200}}};
    EXPECT_NEAR(rig.run_to(9), 960, 4);
    ASSERT_EQ(rig.machine.assumptions().size(), 1);
    EXPECT_THAT(rig.machine.assumptions()[0].text, testing::HasSubstr("9600 baud"));
}

} // namespace
} // namespace everycycle::sim::mcs51
