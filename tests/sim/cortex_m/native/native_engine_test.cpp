#include "sim/cortex_m/native/twins.hpp"

#include <fmt/format.h>
#include <fstream>

namespace everycycle::sim::cortex_m::testing {
namespace {

using NativeEngine = OnBothEngines;

Rig::Source from_reset(const std::string& code) { return {.assembly = "handler reset\n" + code}; }

/// Waits for ticks as ST's HAL does, through calls that push and pop.
constexpr const char* hal_delay = R"(
    volatile unsigned ticks, rounds;
    void sys_tick(void) { ++ticks; }
    unsigned get_tick(void) { return ticks; }
    void delay(unsigned length) { unsigned start = get_tick(); while (get_tick() - start < length) {} }
    void reset(void) {
        *(volatile unsigned*)0xE000E014 = 20010; *(volatile unsigned*)0xE000E010 = 7;
        for (;;) { delay(3); ++rounds; }
    })";

TEST_F(NativeEngine, SkipsAWaitingLoopWithTheSameFigures) {
    for (const auto& [core, flash] : {std::pair{CoreModel::CortexM0, FlashSpec{}},
                                      {CoreModel::CortexM3, prefetching_flash},
                                      {CoreModel::CortexM4, cached_flash},
                                      {CoreModel::CortexM7, FlashSpec{}}}) {
        Twins twins(spec(core, flash), {.c = hal_delay, .c_flags = "-O0"});
        twins.referee.run(200'000);
        twins.native.run(200'000);
        // One for each of the ten tick periods.
        EXPECT_GE(twins.native.events(TraceKind::Repeat).size(), 9);
        EXPECT_TRUE(twins.agree_after(100'000));
        EXPECT_TRUE(twins.agree_after(100'000, 7'000));
    }
}

TEST_F(NativeEngine, DoesNotSkipALoopThatCountsInMemoryOrReadsACounter) {
    for (const char* pass :
         {"ldr r1, [r0]; adds r1, #1; str r1, [r0]; movs r1, #0", "ldr r1, [r2]; lsrs r1, #15; bne 2f"}) {
        Twins twins(spec(CoreModel::CortexM3), from_reset(fmt::format(R"(
            put 0xE000EDFC, 0x01000000; put DWT_CTRL, 1; ldr r0, =RAM; ldr r2, =DWT_CYCCNT
            1: {}; bl leaf; b 1b
            2: adds r3, #1; b 2b
            handler leaf; bx lr)",
                                                                      pass)));
        twins.referee.run(60'000);
        twins.native.run(60'000);
        EXPECT_THAT(twins.native.events(TraceKind::Repeat), ::testing::IsEmpty());
        EXPECT_TRUE(twins.agree_after(100));
    }
}

TEST_F(NativeEngine, SkipsPollingOfAFlagUpToTheCycleThatSetsIt) {
    Twins twins(spec(CoreModel::CortexM3), from_reset(R"(
        put SYST_RVR, 30000; put SYST_CSR, 5
        1: bl status; lsls r0, #15; bpl 1b
        adds r4, #1; b 1b
        handler status; ldr r0, [r6]; bx lr)"));
    twins.native.run(100'000);
    twins.referee.run(100'000);
    EXPECT_GE(twins.native.events(TraceKind::Repeat).size(), 3);
    EXPECT_EQ(twins.native.reg("R4"), 3);
    EXPECT_TRUE(twins.agree_after(100'000));
}

TEST_F(NativeEngine, APollingLoopThatCountsSeesEachChangeOnItsCycle) {
    // COUNTFLAG changes with time, and the reload value with a store. The sum tells in which pass each was seen.
    for (const FlashSpec& flash : {FlashSpec{}, cached_flash}) {
        Twins twins(spec(CoreModel::CortexM4, flash), from_reset(R"(
            put SYST_RVR, 777; put SYST_CSR, 5
            1: adds r2, #1; ldrh r3, [r6, #4]; add r4, r3; ldr r0, [r6]; lsls r0, #15; bpl 1b
            add r5, r2; adds r3, #1; str r3, [r6, #4]; b 1b)"));
        EXPECT_TRUE(twins.agree_after(200'000));
        EXPECT_GT(twins.native.reg("R3"), 900);
    }
}

TEST_F(NativeEngine, ReachesDevicesAndMasksFromHotCodeWithTheSameFigures) {
    constexpr const char* program = R"(
        #define REG(address) (*(volatile unsigned*)(address))
        volatile unsigned sum, ticks, pends, plain;
        volatile float level = 1;
        void sys_tick(void) { ++ticks; }
        void irq0(void) { pends += REG(0xE000E018); }
        __attribute__((noinline)) unsigned lock(void) {
            unsigned was;
            __asm volatile("mrs %0, primask; cpsid i" : "=r"(was));
            return was;
        }
        __attribute__((noinline)) void unlock(unsigned was) { __asm volatile("msr primask, %0" : : "r"(was)); }
        __attribute__((noinline)) void put(volatile unsigned* where, unsigned value) { *where = value; }
        void reset(void) {
            REG(0xE000ED88) = 0xF00000; REG(0xE000E014) = 1700; REG(0xE000E010) = 7; REG(0xE000E100) = 1;
            for (unsigned pass = 0;; ++pass) {
                const unsigned outer = pass % 3 == 0 ? lock() : 0;
                const unsigned inner = lock();
                sum += REG(0xE000E018) + *(volatile signed char*)0xE000E018 + REG(0xE000ED04);
                REG(0xE000E200) = pass % 7 == 0;
                unlock(inner);
                REG(0x40001000) = pass;
                REG(0x42020004) = pass >> 2;
                put(pass % 5 == 0 ? &plain : &REG(0x40001004 + pass % 2 * 4), sum);
                REG(0xE000ED14) = 0x200 | (pass % 4096 == 4095) << 4;
                level = level * 0.75f + pass;
                unlock(outer);
            }
        })";
    for (const auto& [core, flash] :
         {std::pair{CoreModel::CortexM4, FlashSpec{}}, {CoreModel::CortexM4, cached_flash}}) {
        MachineSpec machine = spec(core, flash);
        machine.cortex_m.bit_banding = true;
        Twins twins(machine, {.c = program});
        for (Rig* rig : {&twins.referee, &twins.native}) {
            rig->machine.set_counting(true);
        }
        EXPECT_TRUE(twins.agree_after(1'200'000));
        EXPECT_TRUE(twins.agree_after(100'000, 300));
        EXPECT_EQ(twins.stop.reason, StopReason::Limit);
        EXPECT_EQ(twins.native.word(0x4000'1000), twins.referee.word(0x4000'1000));
    }
}

TEST_F(NativeEngine, SeesCodeThatIsRewrittenAfterItBecameHot) {
    // The routine is `adds r0, #n; bx lr`, with a counter right behind it. Each n is called 5,000 times.
    Twins twins(spec(CoreModel::CortexM3), from_reset(R"(
        ldr r4, =RAM + 0x3000; ldr r5, =0x47703001; adds r6, r4, #1; movs r0, #0; movs r7, #3
        1: str r5, [r4]; isb; movw r3, #5000
        2: blx r6; str r3, [r4, #4]; subs r3, #1; bne 2b
        adds r5, #1; subs r7, #1; bne 1b
        done: b .)"));
    EXPECT_TRUE(twins.agree_after(1'000'000));
    EXPECT_EQ(twins.native.reg("R0"), 5000 * (1 + 2 + 3));
}

TEST_F(NativeEngine, SeesAStoreIntoTheBlockThatIsRunning) {
    // In RAM: `strh r1, [r2]; nop; nop; movs r0, #1; bx lr`, where the store replaces the move.
    Twins twins(spec(CoreModel::CortexM3), from_reset(R"(
        put RAM + 0x3000, 0xBF008011; put RAM + 0x3004, 0x2001BF00; put RAM + 0x3008, 0x4770
        ldr r2, =RAM + 0x3006; ldr r1, =0x2007; ldr r3, =RAM + 0x3001; blx r3
        b .)"));
    EXPECT_TRUE(twins.agree_after(1'000));
    EXPECT_EQ(twins.native.reg("R0"), 7);
}

TEST_F(NativeEngine, ForgetsALiteralThatADebuggerChanges) {
    Twins twins(spec(CoreModel::CortexM3),
                from_reset("1: ldr r0, value; adds r1, #1; b 1b\n.balign 4\nvalue: .word 5"));
    EXPECT_TRUE(twins.agree_after(30'000));
    for (Rig* rig : {&twins.referee, &twins.native}) {
        rig->machine.core().poke((*rig)["value"], std::array<std::uint8_t, 1>{9});
    }
    EXPECT_TRUE(twins.agree_after(100));
    EXPECT_EQ(twins.native.reg("R0"), 9);
}

TEST_F(NativeEngine, AHotLoopFaultsAtTheFirstByteBeyondItsMemory) {
    struct Walk {
        const char* start;
        const char* transfer;
        const char* fault;
    };
    for (const Walk& walk : {Walk{"RAM + 0x2000", "str r1, [r0], #4", "0x20010000"},
                             Walk{"RAM + 0x2000", "stm r0!, {r1-r5}", "0x20010000"},
                             Walk{"RAM + 0xF000", "ldrb r1, [r0, #-1]!", "0x1fffffff"},
                             Walk{"0x30000", "ldr r1, [r0, #-4]!", "0xfffffffc"}}) {
        Twins twins(spec(CoreModel::CortexM3),
                    from_reset(fmt::format("ldr r0, ={}\n1: {}; b 1b", walk.start, walk.transfer)));
        EXPECT_TRUE(twins.agree_after(1'000'000));
        EXPECT_EQ(twins.stop.reason, StopReason::Fault);
        EXPECT_THAT(twins.stop.message, ::testing::HasSubstr(walk.fault));
    }
}

TEST_F(NativeEngine, StopsAtABreakpointThatIsSetInHotCode) {
    Twins twins(spec(CoreModel::CortexM3), from_reset(R"(
        1: adds r0, #1; lsls r1, r0, #18; bne 1b
        cmp r0, r0; itt eq; addeq r2, #1; inside: addeq r3, #1
        after: b 1b)"));
    EXPECT_TRUE(twins.agree_after(100'000));
    for (Rig* rig : {&twins.referee, &twins.native}) {
        rig->machine.set_breakpoints({(*rig)["inside"]});
    }
    EXPECT_TRUE(twins.agree_after(200'000));
    EXPECT_EQ(twins.stop.reason, StopReason::Breakpoint);
    EXPECT_EQ(twins.stop.address, twins.native["after"]);
}

TEST_F(NativeEngine, StopsAHotRecursionAtTheStackLimit) {
    for (const char* growth : {"push {r0, lr}", "sub sp, #8", "mov r1, sp; subs r1, #8; mov sp, r1"}) {
        Twins twins(
            spec(CoreModel::CortexM33),
            from_reset(fmt::format("ldr r0, =RAM + 0x4000; msr msplim, r0\n1: {}; adds r4, #1; bl 1b", growth)));
        EXPECT_TRUE(twins.agree_after(1'000'000));
        EXPECT_EQ(twins.stop.reason, StopReason::Fault);
        EXPECT_EQ(twins.native.reg("R4"), 0xC000 / 8);
    }
}

TEST_F(NativeEngine, SetsQOnlyIfTheWholeOfADualMultiplyOverflows) {
    Twins twins(spec(CoreModel::CortexM4), from_reset(R"(
        ldr r1, =0x80008000; mov r2, #-1; smlad r0, r1, r1, r2; mrs r3, apsr
        movs r2, #0; smlad r2, r1, r1, r2; mrs r4, apsr; b .)"));
    twins.native.run();
    constexpr std::uint32_t q = 1U << 27U;
    EXPECT_EQ(twins.native.reg("R0"), 0x7FFFFFFF);
    EXPECT_EQ(twins.native.reg("R3") & q, 0);
    EXPECT_EQ(twins.native.reg("R4") & q, q);
}

TEST_F(NativeEngine, KeepsTheSignOfWhatItRoundsToZero) {
    // With FPSCR's FZ and each RMode in turn, the two denormals count as zeros.
    for (const unsigned mode : {0U, 1U, 2U, 3U}) {
        Twins twins(spec(CoreModel::CortexM33), from_reset(fmt::format(R"(
            put CPACR, 0xF00000; ldr r0, =0x01000000 + ({} << 22); vmsr fpscr, r0
            movs r0, #32; vmov s0, r0; vneg.f32 s1, s0; vrintx.f32 s2, s0; vrintx.f32 s3, s1; vrintm.f32 s4, s0; b .)",
                                                                       mode)));
        EXPECT_TRUE(twins.agree_after(1000));
        EXPECT_EQ(twins.native.reg("S2"), 0);
        EXPECT_EQ(twins.native.reg("S3"), 0x8000'0000);
        EXPECT_EQ(twins.native.reg("S4"), 0);
    }
}

TEST_F(NativeEngine, ReturnsFromAnExceptionOnlyInAHandler) {
    Twins twins(spec(CoreModel::CortexM3), from_reset(R"(
        movs r4, #5
        1: svc 0; subs r4, #1; bne 1b
        ldr lr, =0xFFFFFFF9; b 2f
        handler svc; b 2f
        .align 3
        2: nop; nop; nop; nop; bx lr)"));
    EXPECT_TRUE(twins.agree_after(10'000));
    EXPECT_EQ(twins.stop.reason, StopReason::Fault);
    EXPECT_EQ(twins.native.reg("R4"), 0);
    EXPECT_THAT(twins.stop.message, ::testing::HasSubstr("0xfffffff8"));
}

TEST_F(NativeEngine, GoesOnWhenItsCodeCacheFills) {
    // Each BX is a computed branch, and the cache has room for fewer than 65,536 of those.
    MachineSpec machine = spec(CoreModel::CortexM3);
    machine.memories[0].range.last = 0xFFFFF;
    Twins twins(machine, from_reset(".rept 70000; adds r0, #1; mov r1, pc; adds r1, #3; bx r1; .endr; b ."));
    EXPECT_TRUE(twins.agree_after(2'000'000));
    EXPECT_EQ(twins.native.reg("R0"), 70'000);
}

TEST_F(NativeEngine, MapsNoPageWritableAndExecutable) {
    const auto count_mappings = [](std::string_view rights) {
        std::ifstream maps("/proc/self/maps");
        int count = 0;
        for (std::string line; std::getline(maps, line);) {
            count += line.find(rights) != std::string::npos ? 1 : 0;
        }
        return count;
    };
    const int executable = count_mappings(" r-x");
    const int both = count_mappings(" rwx");
    MachineSpec machine = spec(CoreModel::CortexM3);
    machine.engine = EngineChoice::Native;
    Rig rig(machine, from_reset("1: adds r0, #1; b 1b"));
    rig.run(50'000);
    EXPECT_EQ(count_mappings(" r-x"), executable + 1);
    EXPECT_EQ(count_mappings(" rwx"), both);
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
