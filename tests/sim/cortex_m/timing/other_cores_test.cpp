#include "sim/cortex_m/timing/stopwatch.hpp"

namespace everycycle::sim::cortex_m::testing {
namespace {

EVERYCYCLE_ON_EACH_ENGINE(BaselineTiming);
EVERYCYCLE_ON_EACH_ENGINE(M33Timing);
EVERYCYCLE_ON_EACH_ENGINE(M7Timing);

/// The instruction summaries of Arm's manuals. The M0 has one more stage to refill than the M0+.
std::vector<Sequence> baseline_sequences(Cycles refill) {
    return {{"adds r0, #1; rev r0, r0; muls r0, r1; nop; cpsid i", 5},
            {"adds r4, #0; ldr r0, [r4]; ldr r1, [r0]; str r1, [r4]", 7, {{Cause::LoadStore, 3}}},
            {"ldr r0, =0x12345678", 2},
            {"push {r0-r3, lr}; ldm r4!, {r0, r1}", 9},
            {"cmp r0, r0; bne 1f; nop; 1:", 3},
            {"cmp r0, r0; beq 1f; nop; 1:", 2 + refill, {{Cause::BranchRefill, refill}}},
            {"add pc, r5; nop", 1 + refill},
            {"bl leaf", (2 + refill) + (1 + refill)},
            {"bl framed", (2 + refill) + 3 + (4 + refill)},
            {"mrs r0, primask; dsb", 2 * (2 + refill)}};
}

TEST_P(BaselineTiming, CostsAddUp) {
    expect_cycles(spec(CoreModel::CortexM0), baseline_sequences(2));
    expect_cycles(spec(CoreModel::CortexM0Plus), baseline_sequences(1));
}

TEST_P(BaselineTiming, TheM23DividesAndMayMultiplyBitByBit) {
    MachineSpec m23 = spec(CoreModel::CortexM23);
    m23.cortex_m.slow_multiplier = true;
    expect_cycles(m23, {{"udiv r0, r1, r2", 17, {{Cause::Divide, 16}}},
                        {"muls r0, r1", 32},
                        {"cbz r5, 1f; nop; 1:", 2},
                        {"bl framed", 11}});
}

// The M33's and M7's expected values follow J. Oleksiewicz's measurements on an RP2350 and an STM32H743.
TEST_P(M33Timing, StallsComeFromLateResults) {
    const std::pair one_stall{Cause::Interlock, Cycles{1}};
    expect_cycles(spec(CoreModel::CortexM33), {{"ldr r0, [r4]; ldr r1, [r6]; adds r2, #1", 3},
                                               {"ldr r0, [r4]; adds r0, #1", 3, one_stall},
                                               {"ldr r0, [r4]; str r0, [r6]", 2},
                                               {"ldr r0, [r4]; mla r1, r2, r3, r0", 2},
                                               {"mla r0, r2, r3, r0; mla r0, r2, r3, r0", 2},
                                               {"mla r0, r2, r3, r0; add r1, r0", 3, one_stall},
                                               {"add r0, r1, r2, ror #24; add r0, r3", 3, one_stall},
                                               {"uadd8 r0, r1, r2; add r0, r3", 3, one_stall},
                                               {"bfi r0, r1, #1, #2; add r0, r3", 2},
                                               {"muls r0, r1; add r0, r3", 3},
                                               {"adds r0, r1, #0x1fc0", 2},
                                               {"ldrd r0, r1, [r4]; stm r6, {r2, r3, r5}", 5},
                                               {"cmp r0, r0; it eq; addeq.w r0, r1, r2, ror #23; add r0, r3", 4},
                                               {"cmp r0, r0; it ne; addne.w r0, r1, r2, ror #23; add r0, r3", 3}});
}

TEST_P(M33Timing, NarrowInstructionsPairWithItNopOrABranch) {
    expect_cycles(spec(CoreModel::CortexM33), {{"adds r0, #1; nop", 1},
                                               {"add.w r0, r0, #1; nop", 2},
                                               {"adds r0, #1; adds r1, #1", 2},
                                               {"subs r0, #1; beq 1f; add r1, r2; 1:", 2},
                                               {"subs r0, #1; bne 1f; nop; 1:", 3},
                                               {"subs r0, #1; add r1, r2; bne 1f; nop; 1:", 3},
                                               {"subs r0, #1; ldm r6!, {r0-r3}; bne 1f; nop; 1:", 6}});
}

TEST_P(M33Timing, FpuResultsComeLate) {
    const std::string filler = "; mov r8, r8; ";
    expect_cycles(spec(CoreModel::CortexM33),
                  {{"vmul.f32 s0, s1, s2; vmul.f32 s4, s5, s6; vadd.f32 s3, s3, s0; vadd.f32 s7, s7, s4", 4},
                   {"vfma.f32 s0, s1, s2" + filler + filler + "vfma.f32 s0, s3, s4", 4},
                   {"vfma.f32 s0, s1, s2; vldr s5, [r4]", 4, {{Cause::FpuStall, 2}}},
                   {"vmul.f32 s0, s1, s2; vadd.f32 s3, s0, s4" + filler + filler + "vstr s3, [r4]", 5},
                   {"vmul.f32 s0, s1, s2; vadd.f32 s3, s0, s4; vadd.f32 s5, s6, s7", 4},
                   {"vldr s0, [r4]; vadd.f32 s1, s0, s0", 2},
                   {"vmov r0, s0; adds r0, #1", 3},
                   {"vmov r0, r1, d0; adds r1, #1", 3}});
}

TEST_P(M7Timing, InstructionsPairUnlessTheyShareAUnit) {
    expect_cycles(spec(CoreModel::CortexM7), {{"eor r0, r1; eor r2, r3", 1},
                                              {"eor r0, r1; eor r2, r3; nop", 2},
                                              {"movw r0, #1; movt r0, #2", 1},
                                              {"add r0, r2; eor r1, r0, r1, ror #22", 1},
                                              {"eor r0, r1; eor r2, r0", 2},
                                              {"ldr r0, [r4]; ldr r1, [r4, #4]", 1},
                                              {"ldr r0, [r4]; ldr r1, [r4, #8]", 2},
                                              {"ldrb r0, [r4]; str r0, [r6]", 1},
                                              {"str r0, [r4]; str r1, [r4, #4]", 2},
                                              {"mul r0, r1, r1; str r2, [r4]", 2},
                                              {"mul r0, r1, r1; mul r2, r3, r3", 2},
                                              {"eor r0, r0, #0x1fc0; add r1, r2, r3, ror #24", 2},
                                              {"uxtb r0, r0; eor r1, r2", 1},
                                              {"eor r1, r2; uxtb r0, r0", 2},
                                              {"eor r1, r2; ldm r4, {r0, r2, r3}; eor r1, r1", 4},
                                              {"vadd.f32 s0, s1, s2; vmul.f32 s3, s1, s2", 2},
                                              {"vadd.f32 s0, s1, s2; vldr s3, [r4]", 1}});
}

TEST_P(M7Timing, OperandsAreTakenAtDifferentStages) {
    const std::pair one_stall{Cause::Interlock, Cycles{1}};
    expect_cycles(spec(CoreModel::CortexM7), {{"ldr r0, [r4]; eor r1, r0", 2},
                                              {"ldrb r0, [r4]; eor r1, r0", 3, one_stall},
                                              {"ldr r0, [r4]; ldr r1, [r0]", 3, one_stall},
                                              {"ldr r0, [r4]; mul r1, r0, r2", 3, one_stall},
                                              {"ldr r0, [r4]; eor r1, r0, r2, ror #3", 3, one_stall},
                                              {"adds r4, #4; nop; ldr r0, [r4]", 2},
                                              {"eor r5, r5; nop; ldr r0, [r4, r5]", 3, one_stall},
                                              {"mla r0, r1, r2, r0; mla r0, r1, r2, r0", 2},
                                              {"mul r0, r1, r2; eor r0, r3", 3, one_stall},
                                              {"ldr r0, [r4, #1]", 4},
                                              {"cmp r0, r0; it ne; ldmne r4, {r0-r3}", 3},
                                              {"vadd.f32 s0, s1, s2; vmul.f32 s3, s0, s2", 4, {{Cause::FpuStall, 2}}},
                                              {"vfma.f32 s0, s1, s2; vfma.f32 s0, s1, s2", 4},
                                              {"vfma.f32 s0, s1, s2; vmul.f32 s3, s0, s2", 6},
                                              {"vmla.f32 s0, s1, s2; vstr s0, [r4]", 5},
                                              {"vdiv.f32 s0, s1, s2", 16},
                                              {"vdiv.f64 d0, d1, d2", 30}});
}

TEST_P(M7Timing, OnlyAMispredictedBranchCostsARefill) {
    const auto loop = [](unsigned passes, const std::string& body) {
        return Sequence{.code = "1: subs r0, #1;" + body + "; bne 1b", .setup = "movs r0, #" + std::to_string(passes)};
    };
    const std::string three_cycles = ".rept 6; nop; .endr";
    const auto times = time_each(spec(CoreModel::CortexM7), {loop(10, ""), loop(110, ""), loop(10, three_cycles)});
    EXPECT_EQ(times[1].total() - times[0].total(), 100U);
    // Two passes teach the counter, and the last one surprises it.
    EXPECT_EQ(times[0][Cause::BranchRefill], 3U * 8);
    EXPECT_EQ(times[2][Cause::BranchRefill], 3U * 6);
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
