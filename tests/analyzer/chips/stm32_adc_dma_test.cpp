#include "analyzer/chips/stm32.hpp"

namespace everycycle::analyzer {
namespace {

constexpr Address st_adc = 0x4001'2400, f3_adc = 0x5000'0000, f4_adc = 0x4001'2000, st_dma1 = 0x4002'0000,
                  f4_dma1 = 0x4002'6000;

TEST_F(Stm32F1, ConvertsInSampleTimePlusTwelveAndAHalf) {
    board.terminals().analog.at("ADC1")[3] = 0.825;
    // ADCCLK is PCLK2 / 2; the second write of ADON starts it.
    write({{st_adc + 0x34, 3}, {st_adc + 8, 1}, {st_adc + 8, 1}});
    EXPECT_EQ(wait_for(st_adc, 2), 2 * 14);
    EXPECT_EQ(read(st_adc + 0x4C), 1024);
    EXPECT_EQ(read(st_adc) & 2, 0);
    EXPECT_EQ(assumed(), "");
}

TEST_F(Stm32F1, AFreeRunningAdcLeavesNoEventsAndStaysFresh) {
    write({{st_adc + 8, 3}, {st_adc + 8, 3}});
    pass(100);
    EXPECT_TRUE(is_quiet());
    EXPECT_EQ(assumed(), "channel 0 of ADC1 is at half scale\n");
    board.terminals().analog.at("ADC1")[0] = 5.0;
    pass(1000);
    EXPECT_EQ(read(st_adc + 0x4C), 4095);
    EXPECT_EQ(wait_for(st_adc, 2), 40 * 28 - 1100);
}

TEST_F(Stm32F1, ATimerPacesAScanIntoACircularBuffer) {
    board.terminals().analog.at("ADC1")[1] = 0.0;
    write({{st_dma1 + 0x10, st_adc + 0x4C}, {st_dma1 + 0x14, ram}, {st_dma1 + 0xC, 4}, {st_dma1 + 8, 0x5A3}});
    write({{st_adc + 4, 0x100}, {st_adc + 0x2C, 1U << 20U}, {st_adc + 0x34, 17U << 5U | 1}, {st_adc + 8, 0x18'0101}});
    write({{0x4000'042C, 999}, {0x4000'0404, 0x20}, {0x4000'0400, 1}});
    EXPECT_EQ(wait_for(st_dma1, 4), 1000 + 2 * 28) << "HTIF";
    EXPECT_FALSE(is_pending(11));
    EXPECT_EQ(wait_for(st_dma1, 2), 1000) << "TCIF";
    EXPECT_TRUE(is_pending(11));
    // VREFINT is 1.2 V of 3.3 V.
    EXPECT_EQ(read(ram + 4), 1489U << 16U);
    EXPECT_EQ(read(st_dma1 + 0xC), 4);
    write({{st_dma1 + 4, 1}});
    EXPECT_EQ(read(st_dma1), 0);
}

TEST_F(Stm32F4, TheAdcFollowsItsPrescalerAndResolution) {
    // PCLK2 / 4, 15 cycles of sampling, 8 bits.
    write({{f4_adc + 0x304, 1U << 16U}, {f4_adc + 0x10, 1}, {f4_adc + 4, 2U << 24U}, {f4_adc + 8, 0x4000'0001}});
    EXPECT_EQ(wait_for(f4_adc, 2), 4 * (15 + 8));
    EXPECT_EQ(read(f4_adc + 0x4C), 128);
}

TEST_F(Stm32F0, TheAdcCalibratesAndScansItsChannels) {
    constexpr Address cr = st_adc + 8;
    write({{st_adc + 0x10, 2U << 30U}, {cr, 1U << 31U}});
    pass(83 * 4 - 1);
    EXPECT_EQ(read(cr), 1U << 31U);
    pass(1);
    write({{st_adc + 0x28, 0b101}, {cr, 1}});
    EXPECT_EQ(read(st_adc) & 0xFF, 1) << "ADRDY";
    write({{cr, 5}});
    EXPECT_EQ(wait_for(st_adc, 8), 2 * 4 * 14) << "EOS";
    EXPECT_NE(read(st_adc) & 0x10, 0) << "OVR";
    EXPECT_EQ(read(cr), 1);
}

TEST_F(Stm32F3, TheAdcConvertsInjectedChannels) {
    board.terminals().analog.at("ADC1")[2] = 0.4125;
    write({{f3_adc + 0x308, 1U << 16U}, {f3_adc + 0x4C, 2U << 14U | 1U << 8U | 1}, {f3_adc + 8, 1}, {f3_adc + 8, 9}});
    EXPECT_EQ(wait_for(f3_adc, 0x40), 2 * 14) << "JEOS";
    EXPECT_EQ(read(f3_adc + 0x84), 512);
}

TEST_F(Stm32F4, AStreamFeedsAUsartAndSwitchesItselfOff) {
    constexpr Address stream6 = f4_dma1 + 0xA0, usart2 = 0x4000'4400;
    write({{ram, 0x0A'414D44}, {usart2 + 8, 100}, {usart2 + 0xC, 0x2008}, {usart2 + 0x14, 0x80}});
    write({{stream6 + 4, 4}, {stream6 + 8, usart2 + 4}, {stream6 + 0xC, ram}, {stream6, 0x0800'0451}});
    // The last byte can be written once the third is in the shift register.
    EXPECT_EQ(wait_for(f4_dma1 + 4, 1U << 21U), 2000);
    EXPECT_EQ(read(stream6) & 1, 0);
    EXPECT_EQ(read(stream6 + 4), 0);
    EXPECT_TRUE(is_pending(17));
    EXPECT_EQ(console, "DMA\n");
}

TEST_F(Stm32F1, DmaCopiesMemoryAndReportsABusError) {
    write({{ram, 0x1122'3344},
           {st_dma1 + 0x10, ram},
           {st_dma1 + 0x14, ram + 16},
           {st_dma1 + 0xC, 2},
           {st_dma1 + 8, 0x44C1}});
    wait_for(st_dma1, 2);
    EXPECT_EQ(read(ram + 16), 0x0033'0044) << "bytes are widened to halfwords";
    write({{st_dma1 + 8, 0}, {st_dma1 + 0x14, 0x3000'0000}, {st_dma1 + 0xC, 2}, {st_dma1 + 8, 0x44C1}});
    EXPECT_NE(wait_for(st_dma1, 8), never);
    EXPECT_EQ(read(st_dma1 + 8) & 1, 0);
}

TEST_F(Stm32G0, TheMultiplexerRoutesATimersRequests) {
    // TIM3_UP is request 37; each sets pins of port A through BSRR.
    write({{0x5000'0000, 0x55}, {ram, 1}, {ram + 4, 2}, {st_dma1 + 0x800, 37}});
    write({{st_dma1 + 0x10, 0x5000'0018}, {st_dma1 + 0x14, ram}, {st_dma1 + 0xC, 2}, {st_dma1 + 8, 0xA91}});
    write({{0x4000'042C, 99}, {0x4000'040C, 0x100}, {0x4000'0400, 1}});
    pass(150);
    EXPECT_EQ(read(0x5000'0014), 1);
    pass(150);
    EXPECT_EQ(read(0x5000'0014), 3);
    EXPECT_TRUE(is_quiet());
}

TEST_F(Stm32F4, ATriggerMovesTheDacOnAndAsksForTheNextSample) {
    constexpr Address dac = 0x4000'7400, stream5 = f4_dma1 + 0x88, tim6 = 0x4000'1000;
    write({{ram, 0x0222'0111}, {stream5 + 4, 2}, {stream5 + 8, dac + 8}, {stream5 + 0xC, ram}, {stream5, 0x0E00'2D41}});
    write({{dac, 0x1005}, {tim6 + 0x2C, 99}, {tim6 + 4, 0x20}, {tim6, 1}});
    pass(250);
    EXPECT_EQ(read(dac + 0x2C), 0x111);
    pass(100);
    EXPECT_EQ(read(dac + 0x2C), 0x222);
}

} // namespace
} // namespace everycycle::analyzer
