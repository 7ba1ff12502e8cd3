// Addresses are those of Nordic's nrf52840.svd. The core runs at 64 MHz, four cycles to a tick of the peripherals.
#include "analyzer/chips/probed_chip.hpp"
#include "analyzer/program/loading.hpp"

namespace everycycle::analyzer {
namespace {

class Nrf52 : public ProbedChip {
protected:
    Nrf52() : ProbedChip{"nrf52840", 0x2000'0000} {}

    static constexpr Cycles microsecond = 64;
    static constexpr Address clock = 0x4000'0000, uart = 0x4000'2000, master = 0x4000'3000, gpiote = 0x4000'6000,
                             saadc = 0x4000'7000, timer = 0x4000'8000, rtc = 0x4000'B000, wdt = 0x4001'0000,
                             nvmc = 0x4001'E000, ppi = 0x4001'F000, p0 = 0x5000'0000, p1 = 0x5000'0300;
};

TEST_F(Nrf52, ATimerClearsItselfAndTogglesAPinThroughThePpi) {
    write({{gpiote + 0x510, 3 | 5 << 8 | 3 << 16},
           {ppi + 0x510, timer + 0x140},
           {ppi + 0x514, gpiote},
           {ppi + 0x504, 1}});
    write({{timer + 0x540, 100}, {timer + 0x200, 1}, {timer + 0x304, 1 << 16}, {timer, 1}});
    EXPECT_EQ(wait_for(timer + 0x140), 100 * microsecond);
    EXPECT_TRUE(is_pending(8));
    EXPECT_EQ(board.terminals().ports["P0"].levels(), 1U << 5);
    pass(130 * microsecond);
    write({{timer + 0x44, 1}});
    EXPECT_EQ(read(timer + 0x544), 30U);
    EXPECT_EQ(board.terminals().ports["P0"].levels(), 0U);
}

TEST_F(Nrf52, ATimerCountsTasks) {
    write({{timer + 0x504, 1}, {timer + 0x540, 2}, {timer, 1}, {timer + 8, 1}});
    pass(1000);
    EXPECT_EQ(read(timer + 0x140), 0U);
    write({{timer + 8, 1}});
    EXPECT_EQ(wait_for(timer + 0x140), 0U);
}

TEST_F(Nrf52, TheRtcNeedsTheLowFrequencyClock) {
    write({{rtc + 0x508, 7}, {rtc + 0x540, 4096}, {rtc + 0x344, 1 << 16}, {rtc, 1}});
    EXPECT_EQ(wait_for(rtc + 0x140), never);
    write({{clock + 8, 1}});
    EXPECT_EQ(wait_for(clock + 0x104), 600 * microsecond);
    EXPECT_EQ(wait_for(rtc + 0x140), 64'000'000U);
    EXPECT_EQ(read(rtc + 0x504), 4096U);
    EXPECT_EQ(read(rtc + 0x100), 0U) << "TICK is not enabled";
    // A loop that polls COUNTER may be skipped as far as the next count, and no further.
    EXPECT_EQ(wait_for(rtc + 0x504), 64'000'000U / 4096);
}

TEST_F(Nrf52, TheUarteMovesBuffersAtTheBaudRate) {
    constexpr Cycles frame = 10 * microsecond;
    write({{ram, 'H' | 'i' << 8}, {uart + 0x524, 0x1000'0000}, {uart + 0x500, 8}});
    write({{uart + 0x544, ram}, {uart + 0x548, 2}, {uart + 8, 1}});
    EXPECT_NEAR(wait_for(uart + 0x120), 2 * frame, 4);
    EXPECT_EQ(console, "Hi");

    write({{uart + 0x534, ram}, {uart + 0x538, 3}, {uart + 0x304, 1 << 4}, {uart, 1}});
    EXPECT_EQ(wait_for(uart + 0x110), never);
    EXPECT_THAT(board.input_hint(), testing::HasSubstr("UART0"));
    board.terminals().console.send("abcd");
    EXPECT_EQ(wait_for(uart + 0x110), 3 * frame);
    EXPECT_EQ(read(ram), 0x636261U);
    EXPECT_TRUE(is_pending(2));
}

TEST_F(Nrf52, TheUartWithoutDmaGivesOneEventForEachByte) {
    write({{uart + 0x500, 4}, {uart, 1}});
    board.terminals().serial["UART0"].send("xy");
    pass(100 * microsecond);
    write({{uart + 0x108, 0}});
    EXPECT_EQ(read(uart + 0x518), 'x');
    EXPECT_EQ(read(uart + 0x108), 1U);
    EXPECT_EQ(read(uart + 0x518), 'y');
}

TEST_F(Nrf52, SpiTakesEightClocksForEachByte) {
    write({{master + 0x524, 0x1000'0000}, {master + 0x500, 1}, {master + 0x51C, 0x55}});
    EXPECT_EQ(wait_for(master + 0x108), 8 * microsecond);
    write({{ram, ~0U}, {master + 0x500, 7}, {master + 0x534, ram}, {master + 0x538, 3}, {master + 0x10, 1}});
    EXPECT_EQ(wait_for(master + 0x118), 24 * microsecond);
    EXPECT_EQ(read(ram), 0xFF00'0000U);
}

TEST_F(Nrf52, TwiWritesARegisterAndTwimReadsItBack) {
    constexpr Cycles scl = 4 * microsecond;
    write({{master + 0x588, 0x50}, {master + 0x500, 5}, {master + 8, 1}});
    for (const std::uint32_t byte : {0x10, 0xAB}) {
        write({{master + 0x11C, 0}, {master + 0x51C, byte}});
        ASSERT_NE(wait_for(master + 0x11C), never);
    }
    write({{master + 0x14, 1}});
    EXPECT_EQ(wait_for(master + 0x104), scl);

    write({{ram, 0x10}, {master + 0x104, 0}, {master + 0x500, 6}, {master + 0x200, 1 << 7 | 1 << 12}});
    write({{master + 0x544, ram}, {master + 0x548, 1}, {master + 0x534, ram}, {master + 0x538, 1}, {master + 8, 1}});
    EXPECT_EQ(wait_for(master + 0x104), (2 * (1 + 9 + 9) + 1) * scl);
    EXPECT_EQ(read(ram), 0xABU);
}

TEST_F(Nrf52, TheSaadcScalesByGainAndReference) {
    board.terminals().analog["SAADC"][2] = 0.9;
    write(
        {{saadc + 0x500, 1}, {saadc + 0x510, 3}, {saadc + 0x62C, ram}, {saadc + 0x630, 1}, {saadc, 1}, {saadc + 4, 1}});
    EXPECT_EQ(wait_for(saadc + 0x104), (10 + 2) * microsecond);
    EXPECT_NEAR(read(ram), 1024 * 0.9 / 3.6, 1);
}

TEST_F(Nrf52, APinOfTheSecondPortRaisesThePortEvent) {
    write({{p1 + 0x700 + 4 * 2, 3 << 2 | 3 << 16}, {gpiote + 0x304, 1U << 31}});
    EXPECT_EQ(read(p1 + 0x510), 1U << 2);
    EXPECT_THAT(board.input_hint(), testing::HasSubstr("P1.2"));
    EXPECT_FALSE(is_pending(6));
    board.terminals().ports["P1"].drive(1 << 2, 0);
    EXPECT_TRUE(is_pending(6));
    EXPECT_EQ(read(p1 + 0x520), 1U << 2);
    write({{p0 + 0x518, 1}});
    EXPECT_EQ(read(p0 + 0x700), 3U);
}

TEST_F(Nrf52, FlashTakesWritesOnlyThroughTheNvmc) {
    constexpr Address pselreset = 0x1000'1200;
    write({{pselreset, 18}});
    EXPECT_EQ(read(pselreset), ~0U);
    write({{nvmc + 0x504, 1}, {pselreset, 18}, {pselreset, 3}});
    EXPECT_EQ(read(pselreset), 2U);
    write({{nvmc + 0x504, 2}, {nvmc + 0x514, 1}});
    EXPECT_EQ(wait_for(nvmc + 0x400), 85'000 * microsecond);
    EXPECT_EQ(read(pselreset), ~0U);
}

TEST_F(Nrf52, TheWatchdogResetsUnlessEveryChannelIsFed) {
    constexpr std::uint32_t key = 0x6E52'4635;
    write({{wdt + 0x504, 63}, {wdt + 0x508, 3}, {wdt, 1}});
    pass(100'000);
    write({{wdt + 0x600, key}, {wdt + 0x604, key}});
    pass(100'000);
    write({{wdt + 0x600, key}});
    EXPECT_EQ(read(wdt + 0x100), 0U);
    machine.run(240'000);
    EXPECT_EQ(read(clock + 0x400), 2U);
}

TEST(SoftDevice, FirmwareRunsAndSleepsWithoutIt) {
    Program program = load_built("bluetooth.elf");
    Board board{program, {.target = "nrf52832"}};
    EXPECT_EQ(board.machine().run(64'000'000).exit_code, 0);
    EXPECT_NEAR(board.machine().now(), 3 * 8'000'000 + 600 * 64, 5000);
    EXPECT_THAT(board.machine().assumptions().back().text, testing::HasSubstr("SoftDevice is not loaded"));
}

} // namespace
} // namespace everycycle::analyzer
