#include "sim/cortex_m/rig.hpp"

namespace everycycle::sim::cortex_m::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

EVERYCYCLE_ON_EACH_ENGINE(Unmodelled);

/// `body` is that of a function that returns the exit code.
Rig::Source driver(const std::string& body, const char* flags = "-O2") {
    return {.assembly = R"(
        handler reset
            bl body; mov r1, r0; ldr r0, =0x20026; push {r0, r1}; mov r1, sp; movs r0, #0x20; bkpt 0xAB
        handler sys_tick
            ldr r1, =ticks; ldr r0, [r1]; adds r0, #1; str r0, [r1]; bx lr)",
            .c = R"(
        #define WORD(address) (*(volatile unsigned*)(address))
        #define SR WORD(0x40001000)
        #define DR WORD(0x40001004)
        #define CR WORD(0x40001008)
        #define KEEP __attribute__((noipa))
        volatile unsigned ticks, flag;
        KEEP void start_ticks(void) { WORD(0xE000E014) = 999; WORD(0xE000E010) = 7; }
        KEEP unsigned get_tick(void) { return ticks; }
        KEEP void delay(unsigned length) { unsigned start = get_tick(); while (get_tick() - start < length) {} }
        KEEP int get_flag(unsigned mask) { int set; if (SR & mask) set = 1; else set = 0; return set; }
        KEEP int wait_flag(unsigned mask, int state) {
            unsigned start = get_tick();
            while (get_flag(mask) != state) if (get_tick() - start > 5) return 1;
            return 0;
        }
        KEEP unsigned transfer(unsigned byte) { while (!(SR & 2)) {} DR = byte; while (!(SR & 1)) {} return DR; }
        KEEP void fail(void) { for (;;) {} }
        int body(void) {)" +
                 body + "}",
            .c_flags = flags};
}

TEST_P(Unmodelled, RegistersStartAsGivenAndReadBack) {
    MachineSpec machine = spec();
    machine.unmodelled.reset_values = {{0x4000'1008, 0x1100}};
    Rig rig(machine, driver("*(volatile char*)&CR = 0x22; return CR + DR;"));
    EXPECT_EQ(rig.run().exit_code, 0x1122);
    EXPECT_THAT(rig.machine.assumptions(), IsEmpty());
}

TEST_P(Unmodelled, EachKindOfWaitEndsWithTheNearestValue) {
    const std::string waits = R"(
        #define EXPECT(condition) if (!(condition)) return 1; *(volatile char*)0xE0000000 = '.'
        start_ticks();
        SR = 1; while (!(SR & 0x100)) {} EXPECT(SR == 0x101);
        SR = 0x83; while (SR & 0x80) {} EXPECT(SR == 3);
        SR = 0x15; while ((SR & 0xC) != 8) {} EXPECT(SR == 0x19);
        SR = 0; while ((SR >> 20 & 15) != 11) {} EXPECT(SR == 0xB00000);
        SR = 0; while (!((SR & 4) && (SR & 0x40))) {} EXPECT(SR == 0x44);
        SR = 0; while ((SR & 0x70082) != 0x70082) {} EXPECT(SR == 0x70082);
        SR = 0; unsigned tries = 0; do {} while (!(SR & 2) && ++tries != 0x500); EXPECT(SR == 2);
        SR = 0; EXPECT(!wait_flag(0x20, 1) && !wait_flag(0x400, 1) && !wait_flag(0x20, 0) && SR == 0x400);
        SR = 0; while (!(SR & 8)) delay(2); EXPECT(SR == 8);
        SR = 0; while (!(SR & 8)) for (volatile int i = 0; i < 2000; ++i) {} EXPECT(SR == 8);
        SR = 0; while (!(SR & 16)) CR = 0xAAAA; EXPECT(SR == 16);
        SR = 0; for (;;) { unsigned s = SR; if (s & 1) fail(); if (s & 2) break; } EXPECT(SR == 2);
        SR = 0; while (((volatile char*)&SR)[2] != 0x5A) {} EXPECT(SR == 0x5A0000);
        SR = 70; unsigned start = SR; while (SR - start < 1000) {} EXPECT(SR == 1070);
        SR = 0; DR = 0; while (!(SR & 1) || !(DR & 4)) {} EXPECT(SR == 1 && DR == 4);
        for (int round = 0; round < 3; ++round) { (void)get_flag(1); SR = 0; }
        while (!(SR & 4)) { if (get_flag(1)) return 2; } EXPECT(SR == 4);
        SR = 0; do transfer(5); while (transfer(0xFF) & 1); EXPECT(DR == 0xFE);
        return 0;)";
    for (const CoreModel core : {CoreModel::CortexM0, CoreModel::CortexM3}) {
        for (const char* flags : {"-O0", "-O2"}) {
            Rig rig(spec(core), driver(waits, flags));
            EXPECT_EQ(rig.run().exit_code, 0) << flags << ", after " << rig.console.size() << " waits";
        }
    }
}

TEST_P(Unmodelled, AWaitThroughABitBandAliasIsListedWithItsRegister) {
    Rig rig = assemble("ldr r1, =0x42000000 + 0x1000 * 32 + 25 * 4; poll: ldr r0, [r1]; cmp r0, #0; beq poll; b .");
    EXPECT_EQ(rig.run().reason, StopReason::Halted);
    ASSERT_EQ(rig.machine.assumptions().size(), 1);
    const Assumption& assumption = rig.machine.assumptions()[0];
    EXPECT_EQ(assumption.instruction, rig["poll"]);
    EXPECT_EQ(assumption.address, 0x4000'1000);
    EXPECT_EQ(assumption.value, 1U << 25);
    EXPECT_THAT(assumption.text, HasSubstr("bit 25 set"));
}

TEST_P(Unmodelled, AWaitThatRecursIsListedOnceHoweverTheRunIsSliced) {
    const Rig::Source source = driver("for (int i = 0; i < 500; ++i) { while (!(SR & 1)) {} SR = 0; } return 0;");
    Rig whole(spec(), source);
    EXPECT_EQ(whole.run().exit_code, 0);
    EXPECT_EQ(whole.machine.assumptions().size(), 1);
    Rig sliced(spec(), source);
    while (sliced.run(sliced.machine.now() + 7).reason == StopReason::Limit) {
    }
    EXPECT_EQ(sliced.machine.core().costs(), whole.machine.core().costs());
}

TEST_P(Unmodelled, LoopsThatAreNoWaitsGetNothing) {
    Rig rig(spec(), driver(R"(
        start_ticks();
        for (int bit = 0; bit < 32; ++bit) if (SR & 1u << bit) return 1;
        unsigned high = 0;
        for (int sample = 0; sample < 100; ++sample) if (SR & 1) ++high;
        for (int sent = 0; sent < 100; ++sent) { DR = 0xFF; if (SR & 1) return 2; }
        for (const volatile char* next = 0; next != (char*)100; ++next) { flag = *next & 0; if (SR & 1) return 3; }
        while (ticks < 15) if (SR & 1) fail();
        while (ticks < 20) { if (flag) CR = 1; if (SR & 1) DR = 1; }
        while (ticks < 30) { if (SR & 1) delay(1); CR = ticks; }
        return high;)",
                           "-O0"));
    EXPECT_EQ(rig.run().exit_code, 0);
    EXPECT_THAT(rig.machine.assumptions(), IsEmpty());
}

TEST_P(Unmodelled, ALoopThatTestsOnlyTheRegisterIsAWaitWhateverItDoesMeanwhile) {
    for (const std::string wait : {"while (!(SR & 4)) { CR = 0xAAAA; ++flag; }", "while (!get_flag(4)) CR ^= 1;",
                                   "while (!(SR & 4)) asm(\"wfe\");",
                                   "start_ticks(); WORD(0xE000E014) = 15999; while (!(SR & 4)) asm(\"wfi\");"}) {
        SCOPED_TRACE(wait);
        const Rig::Source source = driver(wait + "return SR;", "-O0");
        MachineSpec machine = spec();
        Rig rig(machine, source);
        EXPECT_EQ(rig.run().exit_code, 4);
        EXPECT_EQ(rig.machine.assumptions().size(), 1);

        machine.unmodelled.strict = true;
        const Stop stop = Rig(machine, source).run();
        EXPECT_EQ(stop.reason, StopReason::Stalled);
        EXPECT_THAT(stop.message, ::testing::AllOf(HasSubstr("0x40001000"), HasSubstr("bit 2 set")));
    }
}

TEST_P(Unmodelled, AMainLoopGetsNothingButTheRegisterThatItTestsIsNamed) {
    for (const std::string pass :
         {"if (SR & 1) DR = 1; CR ^= 1;", "if (SR & 1) fail(); CR ^= 1;", "if (SR & 1) DR = 1; asm(\"wfi\");",
          "if (flag || SR & 1) return 1; asm(\"wfi\");"}) {
        SCOPED_TRACE(pass);
        MachineSpec machine = spec();
        machine.clock = {100'000};
        Rig rig(machine, driver("start_ticks(); WORD(0xE000E014) = 1999; for (;;) {" + pass + "}"));
        EXPECT_EQ(rig.run(50'000).reason, StopReason::Limit);
        EXPECT_EQ(rig.word(0x4000'1000), 0);
        ASSERT_EQ(rig.machine.assumptions().size(), 1);
        EXPECT_THAT(rig.machine.assumptions()[0].text, HasSubstr("_WDWORD(0x40001000, VALUE)"));
    }
}

TEST_P(Unmodelled, AMainLoopThatNothingWakesHaltsAndNamesTheRegister) {
    Rig rig(spec(), driver("for (;;) { if (SR & 1) DR = 1; asm(\"wfi\"); }"));
    const Stop stop = rig.run();
    EXPECT_EQ(stop.reason, StopReason::Halted);
    EXPECT_THAT(stop.message, HasSubstr("0x40001000"));
    EXPECT_THAT(rig.machine.assumptions(), IsEmpty());
}

TEST_P(Unmodelled, ACheckThatWouldEndInAnErrorHandlerPasses) {
    Rig rig(spec(),
            driver("if (!get_flag(4)) fail(); if ((DR & 0x30) != 0x20) fail(); if (CR) return 1; return SR + DR;"));
    EXPECT_EQ(rig.run().exit_code, 0x24);
    EXPECT_EQ(rig.machine.assumptions().size(), 2);

    Rig finished(spec(), driver("if (SR & 1) return 1; for (;;) {}"));
    EXPECT_EQ(finished.run().reason, StopReason::Halted);
    EXPECT_THAT(finished.machine.assumptions(), IsEmpty());
}

TEST_P(Unmodelled, AWaitForAModelledDeviceStaysAWait) {
    struct Pin final : Device {
        std::uint32_t read(Address /*offset*/, Width /*width*/) override { return 0; }
        void write(Address /*offset*/, Width /*width*/, std::uint32_t /*value*/) override {}
        [[nodiscard]] std::uint32_t peek(Address /*offset*/, Width /*width*/) const override { return 0; }
        void reset() override {}
    };
    Rig rig(spec(), driver("while (!(SR & 1)) (void)DR; return 0;"));
    rig.machine.add_device({0x4000'1000, 0x4000'1003}, std::make_unique<Pin>());
    EXPECT_EQ(rig.run(50'000).reason, StopReason::Limit);
    EXPECT_THAT(rig.machine.assumptions(), IsEmpty());
}

TEST_P(Unmodelled, StrictStallsAndNamesTheValue) {
    MachineSpec machine = spec();
    machine.unmodelled.strict = true;
    Rig rig(machine, driver("while ((SR & 0xC) != 0xC) {} return 0;"));
    const Stop stop = rig.run();
    EXPECT_EQ(stop.reason, StopReason::Stalled);
    EXPECT_THAT(stop.message, ::testing::AllOf(HasSubstr("0x40001000"), HasSubstr("the value 0xc")));
    EXPECT_THAT(rig.machine.assumptions(), IsEmpty());
    rig.machine.bus().write(0x4000'1000, Width::Word, 0xC);
    EXPECT_EQ(rig.run().exit_code, 0);
}

TEST_P(Unmodelled, AWaitThatNothingEndsIsAStall) {
    for (const std::string ticking : {"", "start_ticks();"}) {
        MachineSpec machine = spec();
        machine.clock = {20'000};
        Rig rig(machine, driver(ticking + "while (SR * 0x9E3779B1u >> 3 != 0x1234567) {} return 0;"));
        const Stop stop = rig.run();
        EXPECT_EQ(stop.reason, StopReason::Stalled);
        EXPECT_THAT(stop.message, HasSubstr("0x40001000"));
    }
}

TEST_P(Unmodelled, AWaitForItsInterruptIsAStall) {
    for (const std::string wait : {"while (!flag) {}", "asm(\"wfi\");"}) {
        Rig rig(spec(), driver("CR = 1; WORD(0xE000E100) = 8;" + wait + "return 0;"));
        const Stop stop = rig.run();
        EXPECT_EQ(stop.reason, StopReason::Stalled);
        EXPECT_THAT(stop.message, HasSubstr("IRQ 3"));
        rig.machine.core().set_interrupt(3, false);
        EXPECT_EQ(rig.run().reason, StopReason::Halted);
    }
}

TEST_P(Unmodelled, ALoopThatChangesNothingHasHaltedUnlessItUnmasksInterrupts) {
    EXPECT_EQ(assemble("1: nop; nop; b 1b").run().reason, StopReason::Halted);
    Rig masking = assemble("put SYST_RVR, 999; put SYST_CSR, 7; 1: cpsid i; nop; nop; cpsie i; b 1b; "
                           "handler sys_tick; bx lr");
    EXPECT_EQ(masking.run(50'000).reason, StopReason::Limit);
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
