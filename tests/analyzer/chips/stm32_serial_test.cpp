#include "analyzer/chips/stm32.hpp"

namespace everycycle::analyzer {
namespace {

constexpr Address st_usart1 = 0x4001'3800, st_usart2 = 0x4000'4400, st_spi1 = 0x4001'3000, st_i2c1 = 0x4000'5400,
                  st_can1 = 0x4000'6400;
constexpr std::uint32_t usart_ore = 0x08, usart_idle = 0x10, usart_rxne = 0x20, usart_tc = 0x40, usart_txe = 0x80;

TEST_F(Stm32F1, AUsartSendsAFrameInTenBitTimes) {
    write({{st_usart1 + 8, 833}, {st_usart1 + 0xC, 0x2008}, {st_usart1 + 4, 'h'}});
    EXPECT_EQ(read(st_usart1), usart_txe);
    write({{st_usart1 + 4, 'i'}});
    EXPECT_EQ(wait_for(st_usart1, usart_txe), 8330);
    EXPECT_EQ(wait_for(st_usart1, usart_tc), 8330);
    EXPECT_EQ(console, "hi");
    EXPECT_TRUE(is_quiet());
}

TEST_F(Stm32F4, AFrameFollowsWordLengthStopBitsAndOversampling) {
    // USARTDIV = 10.5 at 8 samples a bit; 9 data bits and 2 stop bits.
    write({{st_usart2 + 8, 0xA4}, {st_usart2 + 0x10, 0x2000}, {st_usart2 + 0xC, 0xB008}, {st_usart2 + 4, 0}});
    EXPECT_EQ(wait_for(st_usart2, usart_tc), 12 * 84);
}

TEST_F(Stm32F1, ALineOverrunsFirmwareThatIsTooSlow) {
    write({{st_usart1 + 8, 100}, {st_usart1 + 0xC, 0x2024}});
    board.terminals().serial.at("USART1").send("ab");
    EXPECT_EQ(wait_for(st_usart1, usart_rxne), 1000);
    EXPECT_TRUE(is_pending(37));
    EXPECT_EQ(wait_for(st_usart1, usart_ore), 1000);
    EXPECT_EQ(wait_for(st_usart1, usart_idle), 1000);
    EXPECT_EQ(read(st_usart1 + 4), 'a');
    EXPECT_EQ(read(st_usart1), usart_txe | usart_tc);
}

TEST_F(Stm32F1, TheConsoleWaitsForTheUsartThatListens) {
    write({{st_usart1 + 8, 100}, {st_usart1 + 0xC, 0x2004}, {st_usart2 + 8, 100}, {st_usart2 + 0xC, 0x2004}});
    board.terminals().console.send("ab");
    pass(10'000);
    EXPECT_EQ(board.input_hint(), "");
    while (machine.scheduler().next_event() == never) {
        ASSERT_EQ(read(st_usart2) & usart_rxne, 0);
    }
    for (const char expected : {'a', 'b'}) {
        pass(10'000);
        EXPECT_EQ(read(st_usart2 + 4), expected);
    }
    EXPECT_EQ(wait_for(st_usart2, usart_rxne), never);
    EXPECT_EQ(read(st_usart1) & usart_rxne, 0);
    EXPECT_EQ(board.input_hint(), "The firmware listens for input on USART2.");
}

TEST_F(Stm32G0, TheNewerUsartAcknowledgesAndHasAFifo) {
    constexpr Address isr = st_usart2 + 0x1C, tdr = st_usart2 + 0x28;
    write({{st_usart2 + 0xC, 139}, {st_usart2, 0x2000'000D}});
    EXPECT_EQ(read(isr) & 0x60'0000, 0x60'0000);
    for (const char byte : std::string_view("123456789")) {
        EXPECT_NE(read(isr) & usart_txe, 0);
        write_byte(tdr, byte);
    }
    EXPECT_EQ(read(isr) & usart_txe, 0);
    EXPECT_EQ(wait_for(isr, usart_tc), 9 * 1390);
    write({{st_usart2 + 0x20, usart_tc}});
    EXPECT_EQ(read(isr) & usart_tc, 0);
}

TEST_F(Stm32G0, TheLowPowerUartDividesFinely) {
    constexpr Address lpuart = 0x4000'8000;
    write({{lpuart + 0xC, 256 * 16'000'000ULL / 100'000}, {lpuart, 9}, {lpuart + 0x28, 'x'}});
    EXPECT_EQ(wait_for(lpuart + 0x1C, usart_tc), 1600);
}

TEST_F(Stm32F1, SpiShiftsAtItsBaudRateAndOverruns) {
    constexpr Address sr = st_spi1 + 8, dr = st_spi1 + 0xC;
    write({{st_spi1, 0x354}, {dr, 1}, {dr, 2}});
    EXPECT_EQ(read(sr), 0x80);
    EXPECT_EQ(wait_for(sr, 1), 64);
    EXPECT_EQ(wait_for(sr, 0x40), 64);
    EXPECT_EQ(read(dr), 0);
    EXPECT_EQ(read(sr), 0x42);
    EXPECT_EQ(read(sr), 0x02);
    EXPECT_EQ(assumed(), "whatever is on SPI1 answers with zeros\n");
}

TEST_F(Stm32F3, SpiPacksTwoFramesIntoAHalfword) {
    constexpr Address sr = st_spi1 + 8, dr = st_spi1 + 0xC;
    write({{st_spi1, 0x344}, {dr, 0x0201}});
    EXPECT_EQ(wait_for(sr, 1), 32);
    write({{st_spi1 + 4, 0x1700}});
    read(dr, sim::Width::Byte);
    EXPECT_EQ(read(sr), 0x203);
}

TEST_F(Stm32F1, I2cGoesThroughTheEventsOfAWriteAndATwoByteRead) {
    constexpr Address cr1 = st_i2c1, dr = st_i2c1 + 0x10, sr1 = st_i2c1 + 0x14, sr2 = st_i2c1 + 0x18;
    const auto event = [&] {
        const std::uint32_t first = read(sr1);
        return read(sr2) << 16U | first;
    };
    const auto address = [&](std::uint32_t byte) {
        write({{cr1, 0x101}});
        wait_for(sr1, 1);
        EXPECT_EQ(event(), 0x0003'0001) << "EV5";
        write({{dr, byte}});
        EXPECT_EQ(wait_for(sr1, 2), 9 * 80);
        return event();
    };
    write({{st_i2c1 + 0x1C, 40}});
    EXPECT_EQ(address(0xA0), 0x0007'0082) << "EV6";
    for (const std::uint32_t byte : {0x10, 0xAB, 0xCD}) {
        wait_for(sr1, 0x80);
        write({{dr, byte}});
    }
    EXPECT_EQ(wait_for(sr1, 4), 2 * 9 * 80);
    EXPECT_EQ(event(), 0x0007'0084) << "EV8_2";

    address(0xA0);
    write({{dr, 0x10}});
    wait_for(sr1, 4);
    EXPECT_EQ(address(0xA1), 0x0003'0002) << "EV6";
    EXPECT_EQ(wait_for(sr1, 4), 2 * 9 * 80);
    write({{cr1, 0x201}});
    EXPECT_EQ(read(dr), 0xAB);
    EXPECT_EQ(read(dr), 0xCD);
    pass(80);
    EXPECT_EQ(event(), 0);
    EXPECT_EQ(read(cr1), 1);
    EXPECT_THAT(assumed(), testing::HasSubstr("on I2C1, a device at address 0x50"));
}

TEST_F(Stm32F0, TheNewerI2cCountsBytesAndStopsByItself) {
    constexpr Address cr2 = st_i2c1 + 4, isr = st_i2c1 + 0x18, txdr = st_i2c1 + 0x28;
    // The manual's setting for 100 kHz from 8 MHz: 5 us low and 4 us high, and 0.5 us to synchronise.
    constexpr Cycles bit_time = 76;
    write({{st_i2c1 + 0x10, 0x1042'0F13}, {st_i2c1, 1}, {cr2, 0x0101'20A0}});
    EXPECT_EQ(wait_for(isr, 2), 10 * bit_time);
    write({{txdr, 7}});
    EXPECT_EQ(wait_for(isr, 0x80), 9 * bit_time) << "TCR";
    write({{cr2, 0x0201'00A0}, {txdr, 0x55}});
    EXPECT_EQ(wait_for(isr, 0x20), 10 * bit_time) << "STOPF";
    write({{st_i2c1 + 0x1C, 0x20}, {txdr, 7}, {cr2, 0x0001'20A0}});
    EXPECT_EQ(wait_for(isr, 0x40), 19 * bit_time) << "TC";
    write({{cr2, 0x0201'24A0}});
    wait_for(isr, 0x20);
    EXPECT_EQ(read(st_i2c1 + 0x24), 0x55);
    EXPECT_EQ(read(isr), 0x21);
}

TEST_F(Stm32F0, NobodyAcknowledgesAReservedAddress) {
    write({{st_i2c1, 1}, {st_i2c1 + 4, 0x0001'20FE}});
    wait_for(st_i2c1 + 0x18, 0x20);
    EXPECT_EQ(read(st_i2c1 + 0x18), 0x31);
}

TEST_F(Stm32F1, CanLoopsAFrameBackInItsTime) {
    EXPECT_EQ(read(st_can1 + 4), 0xC02);
    write({{st_can1, 1}});
    EXPECT_EQ(read(st_can1 + 4), 0xC01);
    // 16 quanta of one clock; two data bytes make 63 bits with the gap.
    write({{st_can1 + 0x1C, 0x401C'0000},
           {st_can1, 0},
           {st_can1 + 0x184, 2},
           {st_can1 + 0x188, 0xBEEF},
           {st_can1 + 0x180, 0x2460'0001}});
    EXPECT_EQ(read(st_can1 + 8), 0x1900'0000);
    EXPECT_EQ(wait_for(st_can1 + 0xC), 63 * 16);
    EXPECT_EQ(read(st_can1 + 8), 0x1C00'0003);
    EXPECT_EQ(read(st_can1 + 0x1B0), 0x2460'0000);
    EXPECT_EQ(read(st_can1 + 0x1B8), 0xBEEF);
}

} // namespace
} // namespace everycycle::analyzer
