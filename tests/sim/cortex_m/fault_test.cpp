#include "sim/cortex_m/rig.hpp"

namespace everycycle::sim::cortex_m::testing {
namespace {

using ::testing::HasSubstr;

EVERYCYCLE_ON_EACH_ENGINE(Faults);

TEST_P(Faults, EachKindSetsItsStatusAndStopsAtItsInstruction) {
    struct Case {
        CoreModel core;
        const char* code;
        std::uint32_t cfsr;
        const char* message;
    };
    using enum CoreModel;
    for (const Case& test : std::initializer_list<Case>{
             {CortexM3, "bad: udf 7", 1U << 16, "undefined instruction 0xde07"},
             {CortexM3, "movs r0, #0; bad: blx r0", 1U << 17, "0x00000000, which lacks the Thumb bit"},
             {CortexM3, "movs r0, #8; push {r0}; bad: pop {pc}", 1U << 17, "0x00000008, which lacks"},
             {CortexM3, "svc 0; handler svc; ldr r0, =0xFFFFFFF5; bad: bx r0", 1U << 18, "exception return 0xfffffff5"},
             {CortexM4, "bad: vmov s0, r0", 1U << 19, "needs an FPU"},
             {CortexM3, "ldr r0, =RAM + 2; bad: ldm r0, {r1, r2}", 1U << 24, "unaligned access to 0x20000002"},
             {CortexM3, "put CCR, 8; ldr r0, =RAM + 1; bad: ldrh r0, [r0]", 1U << 24, "unaligned"},
             {CortexM0, "ldr r0, =RAM + 2; bad: ldr r0, [r0]", 0, "unaligned"},
             {CortexM3, "put CCR, 16; movs r1, #0; bad: udiv r0, r0, r1", 1U << 25, "division by zero"},
             {CortexM3, "ldr r0, =0x30000000; bad: str r0, [r0]", 0x8200, "access to 0x30000000"},
             {CortexM3, "movs r0, #1; msr control, r0; ldr r0, =ICSR; bad: ldr r0, [r0]", 0x8200, "0xe000ed04"},
             {CortexM3, ".equ bad, 0x30000000; ldr pc, =bad + 1", 1U << 8, "no code to execute at 0x30000000"},
             {CortexM3, ".equ bad, 0x40000000; ldr r0, =bad + 1; bx r0", 1U << 0, "no code to execute"},
             {CortexM3, "cpsid i; bad: svc 0", 0, "SVC at a priority"},
             {CortexM3, "ldr sp, =RAM + 8; svc 0; bad: b .", 1U << 12, "stack overflow"},
             {CortexM33, "sub r0, sp, #64; msr msplim, r0; sub sp, #64; bad: sub sp, #4", 1U << 20, "past the limit"},
             {CortexM33, "sub r0, sp, #8; msr msplim, r0; bad: push {r0-r2}", 1U << 20, "past the limit"},
         }) {
        SCOPED_TRACE(test.code);
        Rig rig = assemble(test.code, spec(test.core));
        const Stop stop = rig.run();
        EXPECT_EQ(stop.reason, StopReason::Fault);
        EXPECT_EQ(stop.address, rig["bad"]);
        EXPECT_THAT(stop.message, ::testing::AllOf(::testing::StartsWith("HardFault: "), HasSubstr(test.message)));
        EXPECT_EQ(rig.word(0xE000'ED28), test.cfsr);
        EXPECT_EQ(rig.word(0xE000'ED2C), test.core == CortexM0 ? 0 : 1U << 30);
        EXPECT_EQ(rig.run().reason, StopReason::Fault);
    }
}

TEST_P(Faults, AHandlerThatReturnsLetsTheFirmwareGoOn) {
    Rig rig = assemble(R"(
        put SHCSR, 1 << 17; ldr r0, =0x30000004; movs r1, #5
        ldr r1, [r0]
        b .
    handler bus_fault
        get r4, BFAR; get r5, HFSR
        ldr r0, [sp, #24]; adds r0, #2; str r0, [sp, #24]; bx lr)");
    EXPECT_EQ(rig.run().reason, StopReason::Halted);
    EXPECT_THAT(rig.entries(), ::testing::ElementsAre(5));
    EXPECT_EQ(rig.reg("R1"), 5);
    EXPECT_EQ(rig.reg("R4"), 0x3000'0004);
    EXPECT_EQ(rig.reg("R5"), 0);
}

TEST_P(Faults, AHandlerThatGetsNowhereReportsTheFirstFault) {
    for (const char* handler :
         {"udf 2", "bkpt 1", "1: wfi; b 1b", "put AIRCR, 0x05FA0004; b .", "1: adds r0, #1; b 1b"}) {
        MachineSpec machine = spec();
        machine.clock = {50'000};
        Rig rig = assemble(std::string("nop; bad: udf 1; handler hard_fault; ") + handler, machine);
        const Stop stop = rig.run();
        EXPECT_EQ(stop.reason, StopReason::Fault) << handler;
        EXPECT_EQ(stop.address, rig["bad"]) << handler;
        EXPECT_EQ(rig.events(TraceKind::Reset).size(), 1);
    }
}

TEST_P(Faults, AHandlerThatIsStillBusyAtTheLimitIsUnresolved) {
    Rig rig = assemble("bad: udf 1; handler hard_fault; 1: adds r0, #1; b 1b");
    EXPECT_EQ(rig.run(100).reason, StopReason::Limit);
    EXPECT_FALSE(rig.machine.core().unresolved_fault());
    EXPECT_EQ(rig.run(20'000).reason, StopReason::Limit);
    EXPECT_EQ(rig.machine.core().unresolved_fault().value().address, rig["bad"]);
}

TEST_P(Faults, ABkptStopsTheRunWhichCanGoOn) {
    Rig rig = assemble("here: bkpt 3; done: b .");
    const Stop stop = rig.run();
    EXPECT_EQ(stop.reason, StopReason::Breakpoint);
    EXPECT_EQ(stop.address, rig["here"]);
    rig.run_to("done");
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
