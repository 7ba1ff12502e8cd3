#include "analyzer/chips/stm32.hpp"

#include <random>

namespace everycycle::analyzer {
namespace {

struct StTimer {
    Address cr1;
    Address cr2 = cr1 + 4, smcr = cr1 + 8, dier = cr1 + 0xC, sr = cr1 + 0x10, egr = cr1 + 0x14, ccmr1 = cr1 + 0x18,
            cnt = cr1 + 0x24, psc = cr1 + 0x28, arr = cr1 + 0x2C, rcr = cr1 + 0x30, ccr1 = cr1 + 0x34;
};
constexpr StTimer tim1{0x4001'2C00}, tim2{0x4000'0000}, tim3{0x4000'0400};

TEST_F(Stm32F1, ATimerUpdatesAfterPrescalerTimesReload) {
    write({{tim2.psc, 7}, {tim2.arr, 99}, {tim2.egr, 1}});
    EXPECT_EQ(read(tim2.sr), 1);
    write({{tim2.sr, 0}, {tim2.dier, 1}, {tim2.cr1, 1}});
    EXPECT_EQ(wait_for(tim2.sr), 800);
    EXPECT_TRUE(is_pending(28));
    pass(85);
    EXPECT_EQ(read(tim2.cnt), 10);
    write({{tim2.sr, 0}});
    EXPECT_EQ(wait_for(tim2.sr), 715);
}

TEST_F(Stm32F1, PreloadsWaitForTheUpdate) {
    write({{tim2.arr, 99}, {tim2.cr1, 0x81}, {tim2.psc, 1}, {tim2.arr, 9}});
    EXPECT_EQ(wait_for(tim2.sr), 100);
    write({{tim2.sr, 0}});
    EXPECT_EQ(wait_for(tim2.sr), 20);
}

TEST_F(Stm32F1, ACounterAboveItsReloadGoesTheLongWayRound) {
    write({{tim2.cr1, 1}});
    pass(100);
    write({{tim2.arr, 9}});
    pass(0x10000 - 100 + 3);
    EXPECT_EQ(read(tim2.cnt), 3);
}

TEST_F(Stm32F1, RepeatsAndStopsAfterOnePulse) {
    write({{tim1.arr, 9}, {tim1.rcr, 2}, {tim1.cr1, 0xC}, {tim1.egr, 1}, {tim1.cr1, 0xD}});
    EXPECT_EQ(wait_for(tim1.sr), 30);
    pass(5);
    EXPECT_EQ(read(tim1.cr1), 0xC);
    EXPECT_EQ(read(tim1.cnt), 0);
}

TEST_F(Stm32F1, PwmLeavesNoEvents) {
    write({{tim2.arr, 99}, {tim2.ccmr1, 0x68}, {tim2.ccr1, 30}, {tim2.cr1, 1}});
    pass(200);
    EXPECT_TRUE(is_quiet());
    EXPECT_EQ(read(tim2.sr), 0x1F);
}

TEST_F(Stm32F1, OneTimerClocksAnother) {
    // TIM3 counts TIM2's updates, which are its ITR1.
    write({{tim3.arr, 4}, {tim3.smcr, 0x17}, {tim3.cr1, 1}, {tim2.arr, 9}, {tim2.cr2, 0x20}, {tim2.cr1, 1}});
    pass(35);
    EXPECT_EQ(read(tim3.cnt), 3);
    EXPECT_EQ(wait_for(tim3.sr), 15);
}

TEST_F(Stm32F4, ThirtyTwoBitTimersGoPastSixteen) {
    write({{tim2.cr1, 1}, {tim3.cr1, 1}});
    pass(0x12345);
    EXPECT_EQ(read(tim2.cnt), 0x12345);
    EXPECT_EQ(read(tim3.cnt), 0x2345);
}

/// The manual's timing diagrams, one tick at a time.
struct TickingTimer {
    std::uint32_t mode, top, compare;
    std::uint32_t count = mode == 0x10 ? top : 0;
    bool falling = mode == 0x10;
    std::uint32_t flags = 0;

    void tick() {
        const bool centred = mode > 0x10;
        const bool was_falling = falling;
        const bool wraps = !centred && count == (falling ? 0 : top);
        count = wraps ? top - count : falling ? count - 1 : count + 1;
        const bool turns = centred && (count == 0 || count == top);
        falling = falling != turns;
        const bool compares = !centred || (mode & (was_falling ? 0x20U : 0x40U)) != 0;
        flags |= (wraps || turns ? 1U : 0U) | (count == compare && compares ? 2U : 0U);
    }
};

TEST_F(Stm32F1, CountsAndFlagsAsATickingTimerDoes) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        const auto top = static_cast<std::uint32_t>(random() % 20 + 2);
        TickingTimer model{std::array{0U, 0x10U, 0x20U, 0x40U, 0x60U}[random() % 5], top,
                           static_cast<std::uint32_t>(random() % (top - 1) + 1)};
        write({{tim2.cr1, model.mode},
               {tim2.arr, top},
               {tim2.ccr1, model.compare},
               {tim2.egr, 1},
               {tim2.sr, 0},
               {tim2.cr1, model.mode | 1}});
        for (int look = 0; look < 10; ++look) {
            const Cycles cycles = random() % 30;
            pass(cycles);
            for (Cycles tick = 0; tick < cycles; ++tick) {
                model.tick();
            }
            ASSERT_EQ(read(tim2.cnt), model.count) << "round " << round;
            ASSERT_EQ(read(tim2.sr) & 3, model.flags) << "round " << round;
            model.flags &= random();
            write({{tim2.sr, model.flags}});
        }
    }
}

} // namespace
} // namespace everycycle::analyzer
