#include "sim/cortex_m/rig.hpp"

namespace everycycle::sim::cortex_m::testing {
namespace {

EVERYCYCLE_ON_EACH_ENGINE(Execution);

TEST_P(Execution, StartsFromTheVectorTable) {
    Rig rig = assemble("b .");
    EXPECT_EQ(rig.reg("PC"), rig["reset"]);
    EXPECT_EQ(rig.reg("SP"), Rig::stack_top);
    EXPECT_EQ(rig.reg("LR"), 0xFFFF'FFFF);
    EXPECT_EQ(rig.reg("XPSR"), 0x0100'0000);
}

TEST_P(Execution, CountsALoopAndACallOnTheM0) {
    Rig rig = assemble(R"(
        movs r0, #10
    1:  subs r0, #1
        bne 1b
        bl leaf
    done: b .
    leaf: push {r4, lr}
        pop {r4, pc})",
                       spec(CoreModel::CortexM0));
    rig.run_to("done");
    // MOVS, ten SUBS, nine branches taken and one not, BL, PUSH and POP.
    EXPECT_EQ(rig.machine.now(), 1 + 10 + 9 * 3 + 1 + 4 + 3 + 6);
}

TEST_P(Execution, ItBlocksSkipAndKeepTheFlags) {
    Rig rig = assemble(R"(
        movs r1, #0; movs r2, #0; movs r0, #0
        itete eq
        addeq r1, #1
    skipped: movne r2, #9
        addeq r1, #1
        movne r2, #8
        itt eq
        cmpeq r1, #3
        moveq r2, #7
    done: b .)");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R1"), 2);
    EXPECT_EQ(rig.reg("R2"), 0);
    EXPECT_EQ(rig.reg("XPSR"), 0x8100'0000);
    EXPECT_EQ(rig.cost("skipped").executions, 1);
}

TEST_P(Execution, SeesCodeThatIsRewrittenInRam) {
    // The stored words are "movs r0, #n; bx lr". The bit-band store turns the 2 into a 3.
    Rig rig = assemble(R"(
        ldr r5, =RAM + 1
        put RAM, 0x47702001
        blx r5; mov r1, r0
        put RAM, 0x47702002
        blx r5; mov r2, r0
        put 0x22000000, 1
        blx r5; mov r3, r0
    poked: blx r5
    done: b .)");
    rig.run_to("poked");
    rig.machine.core().poke(Rig::ram, std::array<std::uint8_t, 1>{4});
    rig.run_to("done");
    EXPECT_THAT((std::array{rig.reg("R1"), rig.reg("R2"), rig.reg("R3"), rig.reg("R0")}),
                ::testing::ElementsAre(1, 2, 3, 4));
}

TEST_P(Execution, BitBandAliasesReachOneBit) {
    Rig rig = assemble(R"(
        put RAM + 4, 0xF0
        put 0x22000000 + 4 * 32 + 9 * 4, 0xFF
        put 0x22000000 + 4 * 32 + 4 * 4, 0xFE
        get r0, 0x22000000 + 4 * 32 + 5 * 4
        put 0x42000000 + 0x1000 * 32 + 31 * 4, 1
    done: b .)");
    rig.run_to("done");
    EXPECT_EQ(rig.word(Rig::ram + 4), 0x2E0);
    EXPECT_EQ(rig.reg("R0"), 1);
    EXPECT_EQ(rig.word(0x4000'1000), 0x8000'0000);
}

TEST_P(Execution, EveryKindOfTransferReachesADevice) {
    Rig rig = assemble(R"(
        ldr r0, =0x40000000; ldr r1, =0x11228384; movs r2, #2; movs r3, #3
        stmia r0!, {r1-r3}
        ldrd r4, r5, [r0, #-8]!
        ldrsh r6, [r0, #-4]
        ldr r7, [r0, #-3]
        tbb [r0, r3]
    first: strb r2, [r0, #1]
    done: b .)");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R0"), 0x4000'0004);
    EXPECT_EQ(rig.reg("R4"), 2);
    EXPECT_EQ(rig.reg("R5"), 3);
    EXPECT_EQ(rig.reg("R6"), 0xFFFF'8384);
    EXPECT_EQ(rig.reg("R7"), 0x0211'2283);
    EXPECT_EQ(rig.word(0x4000'0004), 0x202);
}

TEST_P(Execution, RunsAWideLoadOfOneRegister) {
    Rig rig = assemble("put RAM, 77; mov r1, r6; .inst.w 0xE8910100; done: b .");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R8"), 77);
}

TEST_P(Execution, AnExceptionBreaksAnExclusivePair) {
    Rig rig = assemble(R"(
        ldr r5, =RAM; movs r4, #7
        ldrex r0, [r5]; strex r1, r4, [r5]
        adds r4, #1
        ldrex r0, [r5]; svc 0; strex r2, r4, [r5]
    done: b .
    handler svc
        bx lr)");
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R1"), 0);
    EXPECT_EQ(rig.reg("R2"), 1);
    EXPECT_EQ(rig.word(Rig::ram), 7);
}

TEST_P(Execution, RunsDoublePrecisionOnTheM7) {
    Rig rig = assemble(R"(
        put CPACR, 0xF00000
        vmov.f64 d0, #2.25; vsqrt.f64 d1, d0; vmov r0, r1, d1
    done: b .)",
                       spec(CoreModel::CortexM7));
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R1"), 0x3FF8'0000);
}

TEST_P(Execution, RunsTheArmv8AdditionsOnTheM23) {
    Rig rig = assemble(R"(
        movw r5, #0; movt r5, #0x2000; movs r0, #42; movs r1, #6
        udiv r0, r0, r1
        stl r0, [r5]; ldab r2, [r5]; ldaex r3, [r5]; stlex r4, r1, [r5]
        cbz r4, done
        udf 0
    done: b .)",
                       spec(CoreModel::CortexM23));
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R2"), 7);
    EXPECT_EQ(rig.word(Rig::ram), 6);
}

TEST_P(Execution, ABreakpointStopsOncePerArrival) {
    Rig rig = assemble("movs r0, #0; again: adds r0, #1; b again");
    rig.machine.set_breakpoints({rig["again"]});
    for (unsigned pass = 0; pass < 3; ++pass) {
        EXPECT_EQ(rig.run().reason, StopReason::Breakpoint);
        EXPECT_EQ(rig.reg("R0"), pass);
    }
}

TEST_P(Execution, ABreakpointInAnItBlockStopsAtItsEnd) {
    Rig rig = assemble("cmp r0, r0; itt eq; inside: moveq r1, #1; moveq r2, #2; after: b .");
    rig.machine.set_breakpoints({rig["inside"]});
    const Stop stop = rig.run();
    EXPECT_EQ(stop.reason, StopReason::Breakpoint);
    EXPECT_EQ(stop.address, rig["after"]);
}

TEST_P(Execution, AStepIsOneInstructionOrOneExceptionEntry) {
    Rig rig = assemble("put ICSR, 1 << 28; after: b .; handler pend_sv; nop; second: bx lr");
    for (int count = 0; count < 3; ++count) {
        rig.machine.step(never);
    }
    for (const char* label : {"after", "pend_sv", "second", "after"}) {
        EXPECT_EQ(rig.reg("PC"), rig[label]) << label;
        rig.machine.step(never);
    }
}

TEST_P(Execution, MovingThePcIsTraced) {
    Rig rig = assemble("b .; elsewhere: movs r0, #5; done: b .");
    EXPECT_TRUE(rig.machine.core().set_register("R15", rig["elsewhere"] + 1));
    EXPECT_FALSE(rig.machine.core().set_register("S0", 0));
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R0"), 5);
    EXPECT_EQ(rig.events(TraceKind::Relocate).at(0).to, rig["elsewhere"]);
}

TEST_P(Execution, SlicingChangesNoFigureAndEveryCycleIsBooked) {
    const std::string code = R"(
        put SYST_RVR, 96; put SYST_CSR, 7; movs r4, #200
    1:  bl work; cpsid i; bl work; cpsie i; wfi; subs r4, #1; bne 1b
        b .
    work: push {lr}; get r0, SYST_CVR; lsls r1, r0, #31; ite eq; udiveq r0, r6, r0; ldrne r0, [sp]; pop {pc}
    handler sys_tick
        put ICSR, 1 << 28; bx lr
    handler pend_sv
        adds r5, #1; bx lr)";
    constexpr Cycles length = 60'000;
    Rig whole = assemble(code);
    whole.run(length);
    Rig sliced = assemble(code);
    for (Cycles slice = 1; sliced.machine.now() < length; slice = slice * 5 % 37) {
        slice % 3 == 0 ? sliced.machine.step(length) : sliced.run(std::min(length, sliced.machine.now() + slice));
    }
    EXPECT_EQ(whole.reg("R4"), 0);
    EXPECT_EQ(sliced.trace, whole.trace);
    EXPECT_EQ(sliced.machine.core().costs(), whole.machine.core().costs());

    Cycles booked = 0;
    for (const InstructionCost& cost : whole.machine.core().costs()) {
        booked += cost.cycles.total();
    }
    for (const TraceEvent& event : whole.trace) {
        booked += event.kind == TraceKind::Wake ? event.cycle : event.kind == TraceKind::Sleep ? -event.cycle : 0;
    }
    EXPECT_EQ(booked, whole.machine.now());
}

TEST_P(Execution, AStubReturnsItsValueAfterItsCostAndCanBeInterrupted) {
    const std::string code = R"(
        put SYST_RVR, 99; put SYST_CSR, 7; movs r5, #0
        bl sensor
    done: b .
    sensor: udf 0
    handler sys_tick
        adds r5, #1; bx lr)";
    MachineSpec machine = spec(CoreModel::CortexM0);
    machine.stubs = {{.entry = assemble(code, machine)["sensor"], .result = 42, .cost = 1000}};
    Rig rig = assemble(code, machine);
    rig.run_to("sensor");
    rig.machine.set_breakpoints({rig["sensor"], rig["done"]});
    EXPECT_EQ(rig.run().address, rig["done"]);
    EXPECT_EQ(rig.reg("R0"), 42);
    const InstructionCost cost = rig.cost("sensor");
    EXPECT_EQ(cost.cycles.total(), 1000 + 3);
    EXPECT_GE(rig.reg("R5"), 10);
    EXPECT_EQ(rig.machine.assumptions()[0].instruction, rig["sensor"]);
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
