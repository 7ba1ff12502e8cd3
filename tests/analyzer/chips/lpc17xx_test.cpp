// Addresses and expected values are those of NXP's UM10360. After a reset a peripheral has one tick in four cycles.
#include "analyzer/chips/probed_chip.hpp"

namespace everycycle::analyzer {
namespace {

class Lpc17xx : public ProbedChip {
protected:
    Lpc17xx() : ProbedChip{"lpc1768", 0x1000'0000} {}

    void power(unsigned position) { write({{syscon + 0xC4, read(syscon + 0xC4) | 1U << position}}); }

    static constexpr Cycles pclk = 4;
    static constexpr Address wdt = 0x4000'0000, timer = 0x4000'4000, uart = 0x4000'C000, i2c = 0x4001'C000,
                             spi = 0x4002'0000, rtc = 0x4002'4000, gpioint = 0x4002'8080, pinconnect = 0x4002'C000,
                             adc = 0x4003'4000, ssp = 0x4008'8000, dac = 0x4008'C000, rit = 0x400B'0000,
                             syscon = 0x400F'C000, dma = 0x5000'4000, gpio = 0x2009'C000;
};

TEST_F(Lpc17xx, ThePllBringsTheCoreTo100Megahertz) {
    write({{syscon + 0x1A0, 1 << 5}});
    ASSERT_NE(wait_for(syscon + 0x1A0, 1 << 6), never);
    write({{syscon + 0x10C, 1}, {syscon + 0x104, 3}, {syscon + 0x84, 5 << 16 | 99}, {syscon + 0x80, 1}});
    ASSERT_NE(wait_for(syscon + 0x88, 1 << 26), never);
    EXPECT_EQ(machine.clock().rate(), Hertz{3'000'000});
    write({{syscon + 0x80, 3}});
    EXPECT_EQ(read(syscon + 0x88), 0x0705'0063U);
    EXPECT_EQ(machine.clock().rate(), Hertz{100'000'000});
}

TEST_F(Lpc17xx, ATimerMatchResetsItAfterThatCount) {
    write({{timer + 0x0C, 2}, {timer + 0x18, 6}, {timer + 0x14, 3}, {timer + 4, 1}});
    EXPECT_EQ(wait_for(timer), 6 * 3 * pclk);
    EXPECT_EQ(read(timer + 8), 6U);
    EXPECT_TRUE(is_pending(1));
    write({{timer, 1}});
    EXPECT_EQ(wait_for(timer), 7 * 3 * pclk);
    write({{timer, 1}, {timer + 0x14, 5}});
    wait_for(timer);
    pass(100);
    EXPECT_EQ(read(timer + 8), 6U);
    EXPECT_EQ(read(timer + 4), 0U);
}

TEST_F(Lpc17xx, AClockOnAMatchPinNeedsNoEventsUntilSomethingListens) {
    constexpr std::uint32_t toggles_match1 = 3 << 6;
    // Rounds of five counts, with the pin toggled at counts 1, 6, 11 and so on.
    write({{timer + 0x18, 4}, {timer + 0x1C, 1}, {timer + 0x14, 2}, {timer + 0x3C, toggles_match1}, {timer + 4, 1}});
    const auto peek = [this](Address address) { return machine.bus().peek(address, sim::Width::Word); };
    for (std::uint32_t count = 1; count <= 1002; ++count) {
        pass(pclk);
        const std::uint32_t expected = toggles_match1 | (count + 4) / 5 % 2 << 1;
        ASSERT_EQ(count % 37 == 0 && count < 900 ? read(timer + 0x3C) : peek(timer + 0x3C), expected) << count;
        ASSERT_EQ(peek(timer + 8), count % 5) << count;
    }
    EXPECT_EQ(machine.scheduler().next_event(), never);

    // The pin has been high since count 1,001, and rises next at 1,011. A conversion takes 65 ticks.
    power(12);
    write({{adc, 4 << 24 | 1 << 21 | 1}});
    EXPECT_EQ(wait_for(adc + 4, 1U << 31), (9 + 65) * pclk);
}

TEST_F(Lpc17xx, TheRepetitiveTimerRunsOnlyWithPower) {
    write({{rit, 99}, {rit + 8, 0xA}});
    EXPECT_EQ(wait_for(rit + 8), never);
    power(16);
    wait_for(rit + 8);
    write({{rit + 8, 0xB}});
    EXPECT_EQ(wait_for(rit + 8), 100 * pclk);
}

TEST_F(Lpc17xx, TheUartHasAFractionalDividerAndFifoInterrupts) {
    constexpr Cycles frame = 10 * 16 * 4 * 3 / 2 * pclk;
    write({{uart + 0xC, 0x83},
           {uart, 4},
           {uart + 0x28, 0x21},
           {uart + 0xC, 3},
           {uart + 8, 0x41},
           {uart, 'o'},
           {uart, 'k'}});
    EXPECT_EQ(wait_for(uart + 0x14, 1 << 6), 2 * frame);
    EXPECT_EQ(console, "ok");

    write({{uart + 4, 3}});
    EXPECT_EQ(read(uart + 8), 0xC2U);
    EXPECT_EQ(read(uart + 8), 0xC1U);
    board.terminals().console.send("abcde");
    pass(4 * frame);
    EXPECT_EQ(read(uart + 8), 0xC4U);
    EXPECT_EQ(read(uart), 'a');
    EXPECT_EQ(read(uart), 'b');
    pass(5 * frame);
    EXPECT_EQ(read(uart + 8), 0xCCU);
}

TEST_F(Lpc17xx, DmaFollowsALinkedListToTheUart) {
    power(29);
    constexpr std::uint32_t two_bytes = 2 | 1 << 26;
    write({{ram, 0x6463'6261}, {ram + 16, ram + 2}, {ram + 20, uart}, {ram + 24, 0}, {ram + 28, two_bytes | 1U << 31}});
    write({{uart + 0xC, 3},
           {uart + 8, 9},
           {dma + 0x30, 1},
           {dma + 0x100, ram},
           {dma + 0x104, uart},
           {dma + 0x108, ram + 16},
           {dma + 0x10C, two_bytes},
           {dma + 0x110, 1 | 8 << 6 | 1 << 11 | 1 << 15}});
    ASSERT_NE(wait_for(dma + 4), never);
    EXPECT_TRUE(is_pending(26));
    EXPECT_EQ(read(dma + 0x1C), 0U);
    wait_for(uart + 0x14, 1 << 6);
    EXPECT_EQ(console, "abcd");
}

TEST_F(Lpc17xx, TheDacsCounterPacesDma) {
    write({{dac + 8, 99},
           {dac + 4, 0xC},
           {dma + 0x30, 1},
           {dma + 0x100, ram},
           {dma + 0x104, dac},
           {dma + 0x10C, 3 | 2 << 18 | 2 << 21 | 1U << 31},
           {dma + 0x110, 1 | 7 << 6 | 1 << 11}});
    EXPECT_NEAR(wait_for(dma + 0x14), 3 * 100 * pclk, 3 * pclk);
}

TEST_F(Lpc17xx, SerialFramesTakeTheirBits) {
    write({{ssp, 11 | 1 << 8}, {ssp + 0x10, 4}, {ssp + 4, 3}, {ssp + 8, 0xFABC}});
    EXPECT_EQ(wait_for(ssp + 0xC, 1 << 2), 12 * 4 * 2 * pclk);
    EXPECT_EQ(read(ssp + 8), 0xABCU);
    EXPECT_EQ(read(ssp + 0xC), 3U);

    write({{spi + 0xC, 10}, {spi, 1 << 5}, {spi + 8, 1}});
    EXPECT_EQ(wait_for(spi + 4, 1 << 7), 8 * 10 * pclk);
}

TEST_F(Lpc17xx, TheI2cMasterGoesThroughTheManualsStates) {
    constexpr std::uint32_t flag = 8, stop = 0x10, start = 0x20;
    const auto step = [&](std::uint32_t set, std::uint32_t data) {
        write({{i2c + 8, data}, {i2c, 0x40 | set}, {i2c + 0x18, flag | (start & ~set)}});
        wait_for(i2c, flag);
        return read(i2c + 4);
    };
    const std::vector states{step(start, 0), step(0, 0xA0), step(0, 7),   step(start, 0),
                             step(0, 0xA1),  step(0, 0),    step(stop, 0)};
    EXPECT_THAT(states, testing::ElementsAre(0x08, 0x18, 0x28, 0x10, 0x40, 0x58, 0xF8));
    EXPECT_EQ(machine.now(), (3 + 4 * 9) * 8 * pclk);
}

TEST_F(Lpc17xx, AConversionTakes65Clocks) {
    power(12);
    board.terminals().analog["ADC"][2] = 3.3 / 4;
    write({{adc, 1 << 2 | 1 << 8 | 1 << 21 | 1 << 24}});
    EXPECT_EQ(wait_for(adc + 4, 1U << 31), 65 * 2 * pclk);
    EXPECT_EQ(read(adc + 4), 1U << 31 | 2 << 24 | 1024 << 4);
    EXPECT_EQ(read(adc + 4) >> 31, 0U);
}

TEST_F(Lpc17xx, PinsObeyTheMaskAndRaiseInterrupts) {
    write({{gpio, 0xFF}, {gpio + 0x10, 0x0F}, {gpio + 0x18, 0x3C}, {gpio + 0x10, 0}});
    EXPECT_EQ(read(gpio + 0x14), 0xFFFF'FF30U);

    write({{pinconnect + 0x10, 1 << 20}, {syscon + 0x148, 1}, {gpioint + 0x34, 1 << 3}});
    EXPECT_FALSE(is_pending(18));
    board.terminals().ports["P2"].drive(1 << 10 | 1 << 3, 0);
    EXPECT_TRUE(is_pending(18));
    EXPECT_TRUE(is_pending(21));
    EXPECT_EQ(read(gpioint + 0x28), 1U << 3);
    EXPECT_EQ(board.register_name(syscon + 0x140), "EXTINT.EXTINT");
}

TEST_F(Lpc17xx, TheCalendarKnowsLeapYears) {
    write({{rtc + 0x20, 59},
           {rtc + 0x24, 59},
           {rtc + 0x28, 23},
           {rtc + 0x2C, 28},
           {rtc + 0x38, 2},
           {rtc + 0x3C, 2024},
           {rtc + 0x0C, 1 << 3},
           {rtc + 8, 1}});
    EXPECT_EQ(wait_for(rtc), 4'000'000U);
    EXPECT_EQ(read(rtc + 0x18), 2024U << 16 | 2 << 8 | 29);
}

TEST_F(Lpc17xx, TheWatchdogResetsAndSaysSo) {
    write({{wdt + 4, 1000}, {wdt, 3}, {wdt + 8, 0xAA}, {wdt + 8, 0x55}});
    pass(3000);
    EXPECT_EQ(read(wdt + 0xC), 250U);
    machine.run(5000);
    EXPECT_EQ(read(wdt), 4U);
    EXPECT_EQ(read(syscon + 0x180) & 4, 4U);
}

} // namespace
} // namespace everycycle::analyzer
