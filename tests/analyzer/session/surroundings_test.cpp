#include "analyzer/session/wired.hpp"
#include "support/refusal.hpp"
#include "support/scratch.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(VirtualRegisters, HaveTheNamesOfMicroVision) {
    const auto expect_names = [](const Session& session, std::initializer_list<const char*> names) {
        for (const char* name : names) {
            EXPECT_NE(session.find_virtual(name), nullptr) << name;
        }
    };
    const test::Scratch scratch;
    expect_names(Wired{}, {"XTAL", "clock", "PORTA", "S1IN", "S3OUT", "S2TIME", "ADC1_IN15", "VREFP"});
    expect_names(
        Session{{.firmware = {scratch.write("lpc.bin", {"\0\1\0\x10\x09\0\0\0\xFE\xE7", 10})}, .target = "lpc1768"}},
        {"PORT0", "PORT4", "S0IN", "S3OUT", "AIN7", "AD05", "VREF", "CCLK"});
    const Session mcs51{{.firmware = {test::sample("thermostat.ihx")}, .clock = Hertz{11'059'200}}};
    expect_names(mcs51, {"PORT0", "PORT3", "SIN", "SOUT", "STIME", "S0IN"});
    EXPECT_EQ(mcs51.read_virtual("XTAL"), 11'059'200);
    EXPECT_EQ(mcs51.read_virtual("CLOCK"), 921'600);
    EXPECT_EQ(mcs51.read_virtual("PORT1"), 0xFF);
    EXPECT_THAT(test::refusal([&] { (void)mcs51.read_virtual("PORTA"); }), HasSubstr("did you mean"));
}

TEST(VirtualRegisters, DrivePinsAndVoltagesAndSeeOutputs) {
    Wired session;
    std::vector<std::uint32_t> outputs;
    session.triggers().add(Triggers::OnChange{"PORTB"}, [&](const Triggers::Occasion& occasion) {
        outputs.push_back(occasion.value);
        return false;
    });
    const auto convert = [&] {
        session.go();
        session.write_virtual("porta", 0);
        session.write_virtual("PORTA", 1);
        session.go();
        return session.word("sample");
    };
    session.write_virtual("ADC1_IN3", 1.0);
    EXPECT_EQ(convert(), 1241); // 4096 / 3.3
    session.write_virtual("VREFP", 2.5);
    EXPECT_EQ(convert(), 1638);
    EXPECT_THAT(outputs, ElementsAre(2, 0));
    EXPECT_THAT(test::refusal([&] { session.write_virtual("VREF", 0); }), HasSubstr("cannot be 0 V"));
    EXPECT_THAT(test::refusal([&] { session.write_virtual("CLOCK", 1); }), HasSubstr("only be read"));
    session.expect_exact_replay();
}

TEST(VirtualRegisters, TalkOnASerialLineWithOrWithoutItsTiming) {
    Wired session;
    session.go();
    session.triggers().add(Triggers::OnChange{"S1OUT"}, [](const auto&) { return true; });
    const auto round_trip = [&](char letter) {
        const Cycles start = session.cycles();
        session.write_virtual("S1IN", letter);
        EXPECT_EQ(session.read_virtual("S1IN"), letter);
        session.go();
        EXPECT_EQ(session.read_virtual("S1IN"), 0xFFFF);
        EXPECT_EQ(session.read_virtual("S1OUT"), letter + 1);
        const Cycles taken = session.cycles() - start;
        session.go();
        return taken;
    };
    const Cycles timed = round_trip('a');
    session.write_virtual("S1TIME", 0);
    EXPECT_EQ(timed - round_trip('x'), 800 - 1);
    session.expect_exact_replay();
}

TEST(VirtualRegisters, TakeACrystalUntilTheTargetRuns) {
    Session session{{.firmware = {test::sample("thermostat.ihx")}, .limit = Cycles{1000}}};
    session.write_virtual("PORT1", 0x0F);
    session.write_virtual("XTAL", 24e6);
    EXPECT_EQ(session.clock(), Hertz{2'000'000});
    EXPECT_EQ(session.read_virtual("PORT1"), 0x0F);
    EXPECT_EQ(session.go().reason, StopReason::Limit);
    EXPECT_THAT(test::refusal([&] { session.write_virtual("XTAL", 12e6); }), HasSubstr("--clock"));
}

TEST(Interrupts, GoByNameNumberOrHandler) {
    const Wired session;
    for (const char* name : {"TIM2", "tim2_IRQn", "28", "IRQ 28", "IRQ28_Handler"}) {
        EXPECT_EQ(session.find_interrupt(name), 16 + 28) << name;
    }
    EXPECT_EQ(session.find_interrupt("SysTick"), 15);
    EXPECT_THAT(test::refusal([&] { (void)session.find_interrupt("EXTI"); }), HasSubstr("give the number"));
    EXPECT_THAT(test::refusal([&] { (void)session.find_interrupt("300"); }), HasSubstr("no interrupt"));
    const Session mcs51{{.firmware = {test::sample("thermostat.ihx")}}};
    EXPECT_EQ(mcs51.find_interrupt("timer0"), 1);
    EXPECT_EQ(mcs51.find_interrupt("4"), 4);
}

TEST(Interrupts, GoByTheirHandlersOnEveryCore) {
    const auto find = [](const char* firmware, const char* handler) {
        return Session{{.firmware = {test::sample(firmware)}}}.find_interrupt(handler);
    };
    // The numbers that the sources give them.
    EXPECT_EQ(find("thermostat.ihx", "tick_interrupt"), 5);
    EXPECT_EQ(find("signal_energy.ihx", "tick"), 1);
    EXPECT_EQ(find("pump.H86", "on_samples"), 0x28);
    EXPECT_THAT(test::refusal([&] { find("flow_meter.elf", "Tick_Handler"); }),
                HasSubstr("do not show which interrupt 'Tick_Handler' handles"));
    // Without its controller, this is the FIQ, whose vector is the eighth.
    const Session plain{{.firmware = {test::sample("flow_meter.elf")}, .target = "arm7tdmi"}};
    EXPECT_EQ(plain.find_interrupt("FIQ_Handler"), 7);
}

TEST(Map, AddsMemoryOnlyWhereThereIsNone) {
    Wired session;
    const std::array<std::uint8_t, 2> written{1, 2};
    std::array<std::uint8_t, 2> read{};
    EXPECT_THROW(session.write_memory(0xC000'0000, written), InputError);
    session.map_memory({0x2000'0000, 0xCFFF'FFFF});
    session.write_memory(0xC000'0FFF, written);
    session.read_memory(0xC000'0FFF, read);
    EXPECT_EQ(read, written);
    session.go();
    session.write_virtual("S1IN", 'a');
    session.go();
    EXPECT_EQ(session.console, "b");
    session.expect_exact_replay();
}

TEST(Load, KeepsJoinsOrReplacesTheProgram) {
    Session session{{.firmware = sample_image("unwinding"), .limit = Cycles{1000}}};
    EXPECT_EQ(session.load(sample_image("unwinding"), {}), LoadOutcome::Known);
    EXPECT_EQ(session.load(sample_image("wired"), {.incremental = true}), LoadOutcome::NewProgram);
    EXPECT_TRUE(Lookup{*session.program()}.find("on_line"));
    EXPECT_EQ(session.load(sample_image("kernel"), {}), LoadOutcome::NewProgram);
    EXPECT_FALSE(Lookup{*session.program()}.find("on_line"));
    session.go();
    Loaded direct{"kernel", Cycles{1000}};
    direct.go();
    EXPECT_TRUE(session.snapshot().profile == direct.snapshot().profile);
    EXPECT_EQ(session.load(sample_image("unwinding"), {}), LoadOutcome::BytesOnly);
}

} // namespace
} // namespace everycycle::analyzer
