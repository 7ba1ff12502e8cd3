#include "sim/cortex_m/rig.hpp"

namespace everycycle::sim::cortex_m::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

EVERYCYCLE_ON_EACH_ENGINE(Interrupts);

TEST_P(Interrupts, EntryPushesAnAlignedFrameAndReturnPopsIt) {
    Rig rig = assemble(R"(
        sub sp, #4; movs r0, #10; movs r3, #13; mov r12, r3; cmp r0, r3
        svc 0
    done: b .
    handler svc
        movs r0, #0; mov r12, r0
    leaving: bx lr)");
    rig.run_to("leaving");
    const Address frame = Rig::stack_top - 4 - 4 - 32;
    EXPECT_EQ(rig.reg("SP"), frame);
    EXPECT_EQ(rig.reg("LR"), 0xFFFF'FFF9);
    EXPECT_EQ(rig.word(frame + 24), rig["done"]);
    EXPECT_EQ(rig.word(frame + 28), 0x8100'0200);
    rig.run_to("done");
    EXPECT_EQ(rig.reg("SP"), Rig::stack_top - 4);
    EXPECT_EQ(rig.reg("R0"), 10);
    EXPECT_EQ(rig.reg("R12"), 13);
    EXPECT_EQ(rig.reg("XPSR"), 0x8100'0000);
}

TEST_P(Interrupts, EntryTakesTheManualsCyclesAndIsTraced) {
    for (const auto& [core, cycles] : {std::pair{CoreModel::CortexM0, 16U}, {CoreModel::CortexM0Plus, 15U}}) {
        Rig rig = assemble("put ISER, 1; wfi; done: b .; handler irq0; bx lr", spec(core));
        Event edge(rig.machine.scheduler(), [&](Cycles) {
            rig.machine.core().set_interrupt(0, true);
            rig.machine.core().set_interrupt(0, false);
        });
        edge.schedule_at(500);
        rig.run_to("irq0");
        EXPECT_EQ(rig.machine.now(), 500 + cycles);
        EXPECT_EQ(rig.cost("irq0").cycles[Cause::Exception], cycles);
        rig.run_to("done");
        const Address frame = Rig::stack_top - 32;
        EXPECT_THAT(
            std::vector(rig.trace.end() - 4, rig.trace.end()),
            ElementsAre(TraceEvent{500, rig["done"], 0, Rig::stack_top, TraceKind::Wake},
                        TraceEvent{500, rig["irq0"], rig["done"], Rig::stack_top, TraceKind::ExceptionEntry, 16},
                        TraceEvent{500, frame, cycles, frame, TraceKind::ExceptionLatency, 16},
                        TraceEvent{rig.machine.now(), rig["done"], 0, Rig::stack_top, TraceKind::ExceptionExit, 16}));
    }
}

TEST_P(Interrupts, RunByPriorityThenNumberAndTailChain) {
    Rig rig = assemble(R"(
        put IPR, 0x40408080; put ISER, 15; put ISPR, 15
    done: b .
    handler irq0; handler irq1; handler irq2; handler irq3
        bx lr)");
    rig.run_to("done");
    EXPECT_THAT(rig.entries(), ElementsAre(18, 19, 16, 17));
    const TraceEvent exit = rig.events(TraceKind::ExceptionExit).at(0);
    const TraceEvent entry = rig.events(TraceKind::ExceptionEntry).at(1);
    EXPECT_EQ(entry.cycle, exit.cycle);
    EXPECT_EQ(entry.link, rig["done"]);
    EXPECT_EQ(entry.sp, Rig::stack_top);
}

TEST_P(Interrupts, OnlyAHigherGroupPriorityPreempts) {
    for (const auto& [prigroup, expected] : {std::pair{"0", 0xFFFF'FFF1}, {"0x600", 0xFFFF'FFF9}}) {
        Rig rig = assemble(std::string("put AIRCR, 0x05FA0000 + ") + prigroup + R"(
            put IPR, 0x80C0; put ISER, 3; put STIR, 0; b .
        handler irq0
            put STIR, 1; bx lr
        handler irq1
            bx lr)");
        rig.run_to("irq1");
        EXPECT_EQ(rig.reg("LR"), expected);
    }
}

TEST_P(Interrupts, ALateArrivalTakesOverTheEntry) {
    Rig rig = assemble("put IPR, 0x0080; put ISER, 3; wfi; done: b .; handler irq0; handler irq1; bx lr");
    Event first(rig.machine.scheduler(), [&](Cycles) { rig.machine.bus().write(0xE000'EF00, Width::Word, 0); });
    Event second(rig.machine.scheduler(), [&](Cycles) { rig.machine.bus().write(0xE000'EF00, Width::Word, 1); });
    first.schedule_at(500);
    second.schedule_at(503);
    rig.run_to("done");
    EXPECT_THAT(rig.entries(), ElementsAre(17, 16));
    EXPECT_EQ(rig.events(TraceKind::ExceptionLatency).at(0).link, 12 - 3);
}

TEST_P(Interrupts, MasksHoldThemBackAndAreTraced) {
    Rig rig = assemble(R"(
        put IPR, 0x4080; put ISER, 3
    masks: cpsid i
        put ISPR, 3; movs r0, #0x80; msr basepri, r0
    all_held: cpsie i
        movs r0, #0xC0; msr basepri_max, r0; movs r0, #0
    unmasks: msr basepri, r0
    done: b .
    handler irq0; handler irq1
        bx lr)");
    rig.run_to("all_held");
    EXPECT_THAT(rig.entries(), IsEmpty());
    rig.run_to("unmasks");
    EXPECT_THAT(rig.entries(), ElementsAre(17));
    rig.run_to("done");
    EXPECT_THAT(rig.entries(), ElementsAre(17, 16));
    EXPECT_THAT(rig.events(TraceKind::Mask), ElementsAre(::testing::Field(&TraceEvent::link, rig["masks"])));
    EXPECT_THAT(rig.events(TraceKind::Unmask), ElementsAre(::testing::Field(&TraceEvent::link, rig["unmasks"])));
}

TEST_P(Interrupts, ALineThatStaysHighInterruptsAgain) {
    Rig rig = assemble("put ISER, 1; done: b .; handler irq0; bx lr");
    rig.machine.core().set_interrupt(0, true);
    rig.run_to("irq0");
    rig.run_to("irq0");
    rig.machine.core().set_interrupt(0, false);
    rig.run_to("done");
    EXPECT_THAT(rig.entries(), ElementsAre(16, 16));
}

TEST_P(Interrupts, PrioritiesKeepOnlyTheChipsBits) {
    MachineSpec machine = spec();
    machine.cortex_m.priority_bits = 4;
    Rig rig = assemble("ldr r6, =IPR; movs r0, #0xFF; strb r0, [r6, #2]; msr basepri, r0; done: b .", machine);
    rig.run_to("done");
    EXPECT_EQ(rig.word(0xE000'E400), 0x00F0'0000);
    EXPECT_EQ(rig.reg("BASEPRI"), 0xF0);
}

TEST_P(Interrupts, AReturnToAnotherStackAsksTheTaskProbe) {
    Rig rig = assemble(R"(
        svc 0
    task: mrs r0, control; svc 0
    done: b .
    handler svc
        tst lr, #4; it ne; bxne lr
        put RAM + 0x118, task; put RAM + 0x11C, 1 << 24
        ldr r0, =RAM + 0x100; msr psp, r0; ldr pc, =0xFFFFFFFD)");
    rig.machine.task_probe = [](Address sp) { return sp + 1; };
    rig.run_to("done");
    EXPECT_EQ(rig.reg("R0"), 2);
    EXPECT_EQ(rig.reg("MSP"), Rig::stack_top - 32);
    const auto exits = rig.events(TraceKind::ExceptionExit);
    EXPECT_EQ(exits.at(0).link, Rig::ram + 0x121);
    EXPECT_EQ(exits.at(1).link, 0);
}

TEST_P(Interrupts, TheFpContextIsSavedOnlyWhenTheHandlerUsesTheFpu) {
    Rig rig = assemble(R"(
        put CPACR, 0xF00000; vmov.f32 s3, #1.0
        movs r0, #0; svc 0
    untouched: movs r0, #1; svc 0
    done: b .
    handler svc
        cbz r0, leaving
    first_use: vmov.f32 s3, #2.0
    leaving: bx lr)",
                       spec(CoreModel::CortexM4));
    const Address slot = Rig::stack_top - 0x68 + 0x20 + 3 * 4;
    rig.run_to("leaving");
    EXPECT_EQ(rig.reg("LR"), 0xFFFF'FFE9);
    rig.run_to("untouched");
    EXPECT_EQ(rig.word(slot), 0);
    const Cycles plain_return = rig.cost("leaving").cycles[Cause::Exception];
    rig.run_to("done");
    EXPECT_EQ(rig.word(slot), 0x3F80'0000);
    EXPECT_EQ(rig.reg("S3"), 0x3F80'0000);
    EXPECT_EQ(rig.cost("first_use").cycles[Cause::Exception], 17);
    EXPECT_EQ(rig.cost("leaving").cycles[Cause::Exception], 2 * plain_return + 17);
}

TEST_P(Interrupts, WithoutLazyStackingEntrySavesTheFpContext) {
    Rig rig = assemble("put CPACR, 0xF00000; put FPCCR, 1 << 31; vmov.f32 s0, #1.0; svc 0; handler svc; b .",
                       spec(CoreModel::CortexM4));
    rig.run_to("svc");
    EXPECT_EQ(rig.word(rig.reg("SP") + 0x20), 0x3F80'0000);
    EXPECT_EQ(rig.cost("svc").cycles[Cause::Exception], 12 + 17);
}

TEST_P(Interrupts, TheVectorTableMoves) {
    Rig rig = assemble("put RAM + 11 * 4, moved; put VTOR, RAM; svc 0; handler moved; b .");
    rig.run_to("moved");
    EXPECT_THAT(rig.entries(), ElementsAre(11));
}

TEST_P(Interrupts, AResetRequestRestartsTheCoreAndKeepsRam) {
    Rig rig = assemble(R"(
        get r0, RAM; cbnz r0, done
        put RAM, 1; cpsid i; put AIRCR, 0x05FA0004; b .
    done: b .)");
    rig.run_to("done");
    EXPECT_EQ(rig.events(TraceKind::Reset).size(), 2);
    EXPECT_EQ(rig.reg("PRIMASK"), 0);
}

EVERYCYCLE_ON_EACH_ENGINE(Sleeping);

TEST_P(Sleeping, WfiEndsForAnInterruptThatPrimaskHoldsBack) {
    Rig rig = assemble("cpsid i; put SYST_RVR, 999; put SYST_CSR, 7; wfi; done: b .");
    rig.run_to("done");
    EXPECT_THAT(rig.entries(), IsEmpty());
    EXPECT_EQ(rig.events(TraceKind::Wake).size(), 1);
    EXPECT_GT(rig.machine.now(), 1000);
}

TEST_P(Sleeping, WfeConsumesTheEvent) {
    Rig rig = assemble("sev; wfe; wfe; after: b .");
    const Stop stop = rig.run();
    EXPECT_EQ(stop.reason, StopReason::Halted);
    EXPECT_EQ(stop.address, rig["after"]);
    rig.machine.core().send_event();
    rig.run_to("after");
}

TEST_P(Sleeping, SevonpendEndsWfeForADisabledInterrupt) {
    Rig rig = assemble("put SCR, 16; wfe; done: b .");
    Event edge(
        rig.machine.scheduler(), [&](Cycles) { rig.machine.core().set_interrupt(2, true); },
        Event::Effect::InterruptOnly);
    edge.schedule_at(300);
    rig.run_to("done");
    EXPECT_EQ(rig.machine.now(), 300);
}

TEST_P(Sleeping, SleepOnExitNeverReturnsToThreadCode) {
    Rig rig = assemble("put SCR, 2; put SYST_RVR, 999; put SYST_CSR, 7; wfi; after: b .; handler sys_tick; bx lr");
    EXPECT_EQ(rig.run(5500).reason, StopReason::Limit);
    EXPECT_EQ(rig.entries().size(), 5);
    EXPECT_EQ(rig.cost("after").executions, 0);
}

TEST_P(Sleeping, DeepSleepStopsSysTick) {
    Rig rig = assemble("put SCR, 4; put SYST_RVR, 999; put SYST_CSR, 7; wfi; b .");
    std::vector<bool> changes;
    rig.machine.on_deep_sleep = [&](bool deep) { changes.push_back(deep); };
    EXPECT_EQ(rig.run().reason, StopReason::Halted);
    EXPECT_THAT(changes, ElementsAre(true));
}

TEST_P(Sleeping, ACoreThatNothingCanRouseHasHaltedEvenWhileTimersTick) {
    for (const char* ending : {"b .", "wfi"}) {
        Rig rig = assemble(std::string("put SYST_RVR, 9999; put SYST_CSR, 5; ") + ending);
        Event timer(
            rig.machine.scheduler(), [](Cycles) {}, Event::Effect::InterruptOnly);
        timer.schedule_at(5000);
        EXPECT_EQ(rig.run().reason, StopReason::Halted);
        EXPECT_LT(rig.machine.now(), 30);
    }
}

TEST_P(Sleeping, OutputStillToBeSentPutsOffTheHalt) {
    Rig rig = assemble("put ISER, 4; loop: b .", spec(CoreModel::CortexM0));
    Event sent(rig.machine.scheduler(), [](Cycles) {});
    sent.schedule_at(6 + 3000);
    const Stop stop = rig.run();
    EXPECT_EQ(stop.reason, StopReason::Halted);
    EXPECT_THAT(stop.message, ::testing::HasSubstr("IRQ 2"));
    EXPECT_EQ(rig.cost("loop").executions, 1000 + 1);
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
