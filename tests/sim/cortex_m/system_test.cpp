#include "sim/cortex_m/rig.hpp"

namespace everycycle::sim::cortex_m::testing {
namespace {

EVERYCYCLE_ON_EACH_ENGINE(SystemDevices);

TEST_P(SystemDevices, SysTickInterruptsEveryReloadPlusOneTicks) {
    for (const auto& [control, period] : {std::pair{"7", 100U}, {"3", 800U}}) {
        MachineSpec machine = spec();
        machine.cortex_m.systick_divider = 8;
        Rig rig = assemble(std::string("put SYST_RVR, 99; put SYST_CSR, ") + control +
                               "; 1: wfi; b 1b; handler sys_tick; bx lr",
                           machine);
        rig.run(5000);
        const auto entries = rig.events(TraceKind::ExceptionEntry);
        EXPECT_EQ(entries.at(4).cycle - entries.at(1).cycle, 3 * period);
    }
}

TEST_P(SystemDevices, SysTickCountsDownAndReadingClearsCountflag) {
    Rig rig = assemble(R"(
        put SYST_RVR, 999; put SYST_CSR, 5
        ldr r0, [r6, #8]; nop; ldr r1, [r6, #8]
    1:  ldr r2, [r6]; lsrs r2, #17; bcc 1b
        ldr r3, [r6]
    done: b .)",
                       spec(CoreModel::CortexM0));
    rig.run_to("done");
    // The first cycle loads the reload value, and the load takes two.
    EXPECT_EQ(rig.reg("R0"), 998);
    EXPECT_EQ(rig.reg("R1"), 995);
    EXPECT_EQ(rig.reg("R3"), 5);
    EXPECT_NEAR(rig.machine.now(), 1020, 10);
}

TEST_P(SystemDevices, TheCycleCounterRunsWhileEnabled) {
    Rig rig = assemble(R"(
        put DWT_CYCCNT, 70; nop; get r0, DWT_CYCCNT
        put DWT_CTRL, 1; nop; nop
        ldr r1, [r6, #4]; .rept 10; adds r3, #1; .endr; ldr r2, [r6, #4]
    done: b .)");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R0"), 70);
    EXPECT_EQ(rig.reg("R2") - rig.reg("R1"), 10 + 2);
}

TEST_P(SystemDevices, OnlyReadsThatCanChangeAreUnsteady) {
    Rig rig = assemble("put SYST_RVR, 9999; put SYST_CSR, 5; put DWT_CTRL, 1; done: b .");
    rig.run_to("done");
    Bus& bus = rig.machine.bus();
    for (const auto& [address, unsteady] :
         {std::pair{0xE000'E010, 0U}, {0xE000'E018, 1U}, {0xE000'1004, 1U}, {0xE000'ED04, 0U}}) {
        const std::uint64_t before = bus.unsteady_accesses();
        bus.read(address, Width::Word);
        EXPECT_EQ(bus.unsteady_accesses() - before, unsteady) << address;
    }
}

TEST_P(SystemDevices, ItmPortZeroIsTheConsole) {
    Rig rig = assemble("get r0, ITM; movs r1, #'o'; strb r1, [r6]; put ITM, 0x0A79616B; put ITM + 4, 'x'; done: b .");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R0"), 1);
    EXPECT_EQ(rig.console, "okay\n");
}

TEST_P(SystemDevices, TheMpuKeepsItsRegionsAndIsListedAsNotEnforced) {
    Rig rig = assemble(R"(
        put 0xE000ED9C, RAM + 0x13; put 0xE000EDA0, 0x1234; put 0xE000ED98, 0; get r0, 0xE000EDA0
        put 0xE000ED98, 3; put 0xE000ED94, 5
    done: b .)");
    rig.run_to("done");
    EXPECT_EQ(rig.word(0xE000'ED90), 0x800);
    EXPECT_EQ(rig.reg("R0"), 0);
    EXPECT_EQ(rig.word(0xE000'ED9C), Rig::ram + 3);
    EXPECT_EQ(rig.word(0xE000'EDA0), 0x1234);
    EXPECT_THAT(rig.machine.assumptions()[0].text, ::testing::HasSubstr("MPU"));
}

TEST_P(SystemDevices, IcsrShowsWhatIsActiveAndPending) {
    Rig rig = assemble("svc 0; handler svc; put ICSR, 1 << 28; get r0, ICSR; get r1, SHCSR; done: b .");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R0"), 1U << 28 | 14U << 12 | 1U << 11 | 11U);
    EXPECT_EQ(rig.reg("R1"), 1U << 7);
}

TEST_P(SystemDevices, UnprivilegedCodeCannotMaskInterrupts) {
    Rig rig = assemble("movs r0, #1; msr control, r0; cpsid i; movs r0, #0; msr control, r0; mrs r1, msp; done: b .");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("PRIMASK"), 0);
    EXPECT_EQ(rig.reg("CONTROL"), 1);
    EXPECT_EQ(rig.reg("R1"), 0);
}

TEST_P(SystemDevices, StackGrowthIsReadFromTheInstruction) {
    Rig rig = assemble("a: push {r4, lr}; b: sub sp, #24; c: add sp, #24; d: pop {r4, pc}; e: sub r0, sp, #4");
    for (const auto& [label, growth] : {std::pair{"a", 8}, {"b", 24}, {"c", -24}, {"d", -8}, {"e", 0}}) {
        EXPECT_EQ(rig.machine.core().stack_growth(rig[label]), growth) << label;
    }
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
