#include "sim/cortex_m/timing/stopwatch.hpp"

// Expected values are from Arm's Cortex-M3 and Cortex-M4 manuals, and from the measurements that docs/accuracy.md
// names.
namespace everycycle::sim::cortex_m::testing {
namespace {

EVERYCYCLE_ON_EACH_ENGINE(M3Timing);
EVERYCYCLE_ON_EACH_ENGINE(M4Timing);

const std::string four_wide_adds = "add.w r0, r0, #1; add.w r0, r0, #1; add.w r0, r0, #1; add.w r0, r0, #1";

TEST_P(M3Timing, WorkedExamples) {
    expect_cycles(spec(), {{"ldr r0, [r4]; ldr r1, [r4, #4]; ldr r2, [r4, #8]", 4},
                           {"ldr r0, [r4]; adds r0, #1", 3},
                           {"ldr r0, [r4]; ldr r1, [r0]", 4},
                           {"ldr r0, [r4]; str r0, [r4]", 2},
                           {"ldr r0, [r4]; str r0, [r4, r5]", 3},
                           {"ldr r0, [r4]; nop", 2},
                           {"str r4, [r4]; str r4, [r4, #4]", 2},
                           {"str r4, [r4]; ldr r0, [r4]", 4},
                           {"adds r4, #0; ldr r0, [r4]", 4},
                           {"sub sp, #8; str r0, [sp]", 3},
                           {"ldr r0, [r4], #0; ldr r1, [r6]", 3},
                           {"ldr r0, [r4], #0; ldr r1, [r4]", 4},
                           {"ldr r0, [r4], #0; ldr r1, [r0]", 5},
                           {"ldr r0, =0x12345678; ldr r1, [r4]", 4},
                           {"cmp r4, r4; it eq; moveq r0, #1", 2},
                           {"cmp.w r4, r4; it eq; moveq r0, #1", 3},
                           {"ldrd r0, r1, [r4]; adds r0, #1;" + four_wide_adds, 8},
                           {"adds r0, #1; ldrd r0, r1, [r4];" + four_wide_adds, 9},
                           {"bl leaf", 4},
                           {"bl framed", 11}});
}

TEST_P(M3Timing, BranchesPayForTheirRefill) {
    const auto refill = [](Cycles cycles) { return std::pair{Cause::BranchRefill, cycles}; };
    const std::string aim = "ldr r3, =1f + 1; str r3, [r4]; push {r2, r3}";
    expect_cycles(spec(), {{"cmp r0, r0; bne 1f; nop; 1:", 3, refill(0)},
                           {"cmp r0, r0; beq 1f; nop; nop; 1:", 3, refill(1)},
                           {"cmp r0, r0; beq 1f; nop; 1: add.w r0, r0, #1", 5, refill(2)},
                           {"mla r0, r0, r0, r0; b 1f; 1: add.w r0, r0, #1", 5, refill(1)},
                           {"cbz r5, 1f; nop; 1:", 3, refill(2)},
                           {"cbnz r5, 1f; nop; 1:", 2, refill(0)},
                           {"bx r3; nop; 1:", 3, refill(2), aim},
                           {"mov lr, r3; bx lr; 1:", 4, refill(2), aim},
                           {"mov lr, r3; adds r0, #1; bx lr; nop; 1:", 4, refill(1), aim},
                           {"add pc, r5; nop", 4, refill(3)},
                           {"isb", 3, refill(2)},
                           {"ldr pc, [r4]; 1:", 5, {}, aim},
                           {"pop {r2, pc}; nop; 1:", 6, {}, aim},
                           {"tbb [pc, r5]; .byte 2, 0, 0, 0", 6},
                           {"muls r0, r1; beq 1f; nop; 1:", 4, {{Cause::Interlock, 1}}}});
}

TEST_P(M3Timing, TransfersOverlapOnlyBehindASingleLoad) {
    const auto bus = [](Cycles cycles) { return std::pair{Cause::LoadStore, cycles}; };
    expect_cycles(spec(), {{"ldrb r0, [r4]; ldrh r1, [r6]", 3, bus(1)},
                           {"ldr r0, [r4]; ldr r1, [r6], #4", 4, bus(2)},
                           {"ldr r0, [r4]; cmp r1, r2", 3, bus(1)},
                           {"ldr r0, [r4]; ldrd r1, r2, [r6]", 5, bus(3)},
                           {"ldm r4!, {r0-r2}; ldr r3, [r6]", 6, bus(4)},
                           {"strd r0, r1, [r6]; str r0, [r4]", 4, bus(2)},
                           {"str r0, [r4, r5]; nop", 2},
                           {"str r0, [r4, r5]; ldr r0, [r6]", 4},
                           {"str r0, [r4]; ldm r6!, {r0, r1}", 5},
                           {"str r0, [r4]; dsb", 3},
                           {"ldr sp, [r6]; ldr r0, [r4]", 4},
                           {"ldr r0, [r7]; ldr r1, [r7]", 3},
                           {"cmp r0, r0; ite eq; ldreq r0, [r4]; addne r0, #1", 3},
                           {"ldrh r0, [r4, #1]", 3, bus(2)},
                           {"ldr r0, [r4, #2]", 3, bus(2)},
                           {"ldr r0, [r4, #3]", 4, bus(3)},
                           {"str r0, [r4, #1]", 3, bus(2)}});
}

TEST_P(M3Timing, AnAddressIsNeededACycleEarly) {
    expect_cycles(spec(), {{"movs r5, #0; str r0, [r4]", 2},
                           {"movs r0, #1; str r0, [r4]", 2},
                           {"mov r1, r4; str r0, [r1]", 3, {{Cause::Interlock, 1}}},
                           {"movs r5, #4; ldr r0, [r4, r5]", 4},
                           {"str r0, [r4], #4; str r0, [r4]", 3},
                           {"push {r0}; ldr r0, [sp]", 4},
                           {"pop {r0}; ldr r1, [r0]", 5, {}, "push {r4}"},
                           {"umull r5, r1, r5, r5; ldr r0, [r4, r5]", 5},
                           {"umull r1, r5, r5, r5; ldr r0, [r4, r5]", 6},
                           {"movs r5, #0; it eq; ldreq r0, [r4, r5]", 4},
                           {"cmp r0, r0; ite eq; moveq r1, r4; ldrne r0, [r1]", 3},
                           {"cmp r0, r0; ite eq; addeq r4, #4; ldrne r0, [r4]", 4}});
}

TEST_P(M3Timing, ItFoldsOntoANarrowAluInstruction) {
    const Sequence after_sp_write{"add sp, #8; it ne; movne r0, r1", 3};
    expect_cycles(spec(), {{"ldr r0, [r4]; it ne; movne r0, r1", 4},
                           {"cmp r0, r0; it eq; moveq r0, r1; it ne; movne r0, r1", 4},
                           after_sp_write});
    MachineSpec early = spec();
    early.cortex_m.revision = 1;
    expect_cycles(early, {{after_sp_write.code, 2}});
}

TEST_P(M3Timing, MultipliesAndDividesEndEarly) {
    const auto with = [](std::string code, Cycles cycles, const std::string& rn, const std::string& rm) {
        return Sequence{std::move(code), cycles, {}, "ldr r2, =" + rn + "; ldr r3, =" + rm};
    };
    expect_cycles(spec(), {{"mul r0, r1, r2", 1},
                           {"mls r0, r1, r2, r3", 2},
                           {"umull r0, r1, r2, r3; mla r0, r2, r3, r1", 4},
                           {"udiv r0, r1, r5", 2, {{Cause::Divide, 1}}},
                           {"udiv r0, r1, r2", 5, {{Cause::Divide, 4}}},
                           {"cpsid i; cpsid i; cpsie i", 4},
                           with("umull r0, r1, r2, r3", 3, "0x10000", "0x20000"),
                           with("umull r0, r1, r2, r3", 5, "0x10001", "0x10001"),
                           with("umlal r0, r1, r2, r3", 7, "0x10001", "0x10001"),
                           with("smull r0, r1, r2, r3", 5, "3", "-3"),
                           with("smull r0, r1, r2, r3", 4, "-3", "3"),
                           with("udiv r0, r2, r3", 3, "7", "8"),
                           with("udiv r0, r2, r3", 12, "0xFFFFFFFF", "1"),
                           with("sdiv r0, r2, r3", 5, "-64", "8"),
                           with("sdiv r0, r2, r3", 6, "64", "-8")});
}

TEST_P(M3Timing, ReadsFromCodeMemoryDelayFetchesOnlyThroughOnePort) {
    const std::string literal = "ldr.w r0, [r7]";
    EXPECT_EQ(steady_cycles(spec(), literal, 12).total(), 12U);
    MachineSpec one_port = spec();
    one_port.cortex_m.one_code_port = true;
    EXPECT_EQ(steady_cycles(one_port, literal, 12).total(), 24U);
}

TEST_P(M3Timing, CodeOnTheSystemBusGetsAWordEveryTwoCycles) {
    // Each runs from RAM between a call and a return, which are the same for all.
    const auto from_ram = [](const std::string& code) {
        return Sequence{.code = "blx r0",
                        .setup =
                            "b 2f; .balign 4; 1:" + code +
                            "; bx lr; .balign 4; 2: ldr r0, =RAM + 0x100; adr r1, 1b; movs r2, #0\n"
                            "3: ldr r3, [r1, r2]; str r3, [r0, r2]; adds r2, #4; cmp r2, #64; bne 3b; adds r0, #1"};
    };
    const auto times = time_each(spec(), {from_ram(four_wide_adds), from_ram(four_wide_adds + ";" + four_wide_adds),
                                          from_ram(four_wide_adds + "; .rept 8; adds r0, #1; .endr")});
    EXPECT_EQ(times[1].total() - times[0].total(), 8U);
    EXPECT_EQ(times[2].total() - times[0].total(), 8U);
}

TEST_P(M3Timing, AnExceptionReturnTakesTenCyclesOrMoreFromTheStack) {
    Rig rig = assemble("svc 0; put ICSR, 1 << 28; isb; done: b .\n"
                       "handler svc; adds r0, #1; by_register: bx lr\n"
                       "handler pend_sv; push {r4, lr}; by_pop: pop {r4, pc}");
    rig.run_to("done");
    EXPECT_EQ(rig.cost("svc").cycles.total(), 12U + 1);
    EXPECT_EQ(rig.cost("by_register").cycles.total(), 10U);
    EXPECT_EQ(rig.cost("by_pop").cycles.total(), 13U);
}

TEST_P(M4Timing, MultipliesTakeOneCycleAndWritebackOverlaps) {
    expect_cycles(spec(CoreModel::CortexM4), {{"mla r0, r1, r2, r3", 1},
                                              {"umlal r0, r1, r4, r6", 1},
                                              {"smlad r0, r1, r2, r3; qadd8 r0, r0, r1", 2},
                                              {"udiv r0, r1, r2", 5},
                                              {"ldr r0, [r4], #4; ldr r1, [r6], #4", 3},
                                              {"ldr r0, [r4], #4; ldr r1, [r4], #4", 4}});
}

TEST_P(M4Timing, TheFpuWorksBesideTheIntegerPipeline) {
    const auto stall = [](Cycles cycles) { return std::pair{Cause::FpuStall, cycles}; };
    expect_cycles(spec(CoreModel::CortexM4),
                  {{"vadd.f32 s0, s1, s2; vmul.f32 s3, s4, s5", 2, stall(0)},
                   {"vadd.f32 s0, s1, s2; vmul.f32 s3, s0, s5", 3, stall(1)},
                   {"vadd.f32 s0, s1, s2; vmla.f32 s0, s4, s5", 2, stall(0)},
                   {"vabs.f32 s0, s1; vneg.f32 s2, s0", 2, stall(0)},
                   {"vfma.f32 s0, s1, s2; vfma.f32 s3, s1, s2", 4, stall(2)},
                   {"vfma.f32 s0, s1, s2; vadd.f32 s3, s0, s2", 5, stall(3)},
                   {"vdiv.f32 s0, s1, s2; vadd.f32 s3, s1, s2", 15, stall(13)},
                   {"vsqrt.f32 s0, s1; vmov r0, s0", 16, stall(14)},
                   {"vdiv.f32 s0, s1, s2; .rept 10; adds r0, #1; .endr; vadd.f32 s3, s0, s2", 16, stall(4)},
                   {"vmov r0, r1, s0, s1", 2},
                   {"vldr s0, [r4]; vldr s1, [r6]", 3},
                   {"vldr d0, [r4]", 3},
                   {"vpush {s0-s3}", 5}});
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
