#include "cortex_m/timing/flash_cache.hpp"
#include "sim/cortex_m/timing/stopwatch.hpp"

#include <list>
#include <random>

namespace everycycle::sim::cortex_m::testing {
namespace {

EVERYCYCLE_ON_EACH_ENGINE(MemoryTiming);

constexpr FlashSpec art{
    .wait_states = 5, .line_bytes = 16, .prefetch = true, .instruction_cache_lines = 64, .data_cache_lines = 8};

MachineSpec with_flash(MachineSpec spec, FlashSpec flash) {
    spec.flash = flash;
    return spec;
}

TEST_P(MemoryTiming, StraightCodeWaitsOnlyIfItOutrunsThePrefetcher) {
    const auto waits = [](CoreModel core, FlashSpec flash, const std::string& code) {
        const ByCause<Cycles> cycles = steady_cycles(with_flash(spec(core), flash), code, 16);
        EXPECT_EQ(cycles.total(), 16 + cycles[Cause::FlashWait]) << code;
        return cycles[Cause::FlashWait];
    };
    EXPECT_EQ(waits(CoreModel::CortexM0, {.wait_states = 1}, "adds r0, #1"), 8U);
    EXPECT_EQ(waits(CoreModel::CortexM0, {.wait_states = 1, .prefetch = true}, "adds r0, #1"), 0U);
    // A line of two wide instructions takes three cycles to read.
    const FlashSpec f103{.wait_states = 2, .line_bytes = 8, .prefetch = true};
    EXPECT_EQ(waits(CoreModel::CortexM3, f103, "adds r0, #1"), 0U);
    EXPECT_EQ(waits(CoreModel::CortexM3, f103, "add.w r0, r0, #1"), 8U);
    EXPECT_EQ(waits(CoreModel::CortexM3, {.wait_states = 2, .line_bytes = 8}, "add.w r0, r0, #1"), 16U);
    EXPECT_EQ(waits(CoreModel::CortexM4, art, "adds r0, #1"), 0U);
    EXPECT_EQ(waits(CoreModel::CortexM4, art, "add.w r0, r0, #1"), 8U);
}

TEST_P(MemoryTiming, ABranchOrALiteralPaysTheWaitStates) {
    const std::string jump = "b 1f; .balign 32; 1:";
    expect_cycles(with_flash(spec(CoreModel::CortexM0Plus), {.wait_states = 3, .line_bytes = 16}),
                  {{jump, 3 + 2 + 3}, {"ldr r0, [r7]", 3 + 2 + 3}, {"b 1f; nop; 1:", 3 + 2}});
    // The queue has the first line already.
    expect_cycles(with_flash(spec(), {.wait_states = 3, .line_bytes = 16}),
                  {{"adds r0, #1;" + jump, 1 + 2 + 3}, {"ldr r0, [r7]", 2 + 3}, {"ldr r0, [r4]", 2}});
}

TEST_P(MemoryTiming, ALoopThatFitsTheCachesWaitsOnlyInItsFirstPass) {
    const auto loop = [](unsigned passes, unsigned lines) {
        return Sequence{.code = "1: ldr r1, [r7]; .rept " + std::to_string(4 * lines) +
                                "; add.w r2, r2, #1; .endr; subs r0, #1; bne 1b",
                        .setup = "b 2f; .ltorg; 2: movs r0, #" + std::to_string(passes)};
    };
    const auto times = time_each(with_flash(spec(CoreModel::CortexM4), art),
                                 {loop(1, 0), loop(2, 60), loop(9, 60), loop(2, 70), loop(3, 70)});
    EXPECT_GT(times[1][Cause::FlashWait], 0U);
    EXPECT_EQ(times[2][Cause::FlashWait], times[1][Cause::FlashWait]);
    // Every line is dropped just before it is needed again, and takes six cycles to read but four to run.
    EXPECT_GE(times[4][Cause::FlashWait] - times[3][Cause::FlashWait], 2U * 70);
}

TEST_P(MemoryTiming, SlowRamDelaysLoadsButNotALoneStore) {
    const auto slow = [](CoreModel core) {
        MachineSpec machine = spec(core);
        machine.memories.back().wait_states = 2;
        return machine;
    };
    const std::string pause = "; adds r0, #1; adds r0, #1; adds r0, #1; ";
    expect_cycles(slow(CoreModel::CortexM3), {{pause + "ldr r0, [r4]", 3 + 4, {{Cause::LoadStore, 3}}},
                                              {pause + "ldm r4!, {r0-r2}", 3 + 10},
                                              {pause + "str r0, [r4]", 3 + 1},
                                              {pause + "str r0, [r4]; str r0, [r6]", 3 + 4},
                                              {"ldr r0, [r7]", 2 + 2}});
    expect_cycles(slow(CoreModel::CortexM0), {{"ldr r0, [r4]; str r0, [r6]", 8}});
}

TEST(FlashCacheModel, DropsTheLeastRecentlyUsedLine) {
    Arena arena;
    const std::vector<MemorySpec> memories{{"flash", {0x8000, 0xFFFF}, MemoryKind::Flash, 0, {0}}};
    const Bus bus(arena, memories);
    FlashCache cache(arena, bus.memories());
    cache.configure(art);

    std::mt19937 random(1);
    std::list<Address> by_age;
    for (Cycles now = 0; now < 20'000; now += 10) {
        const Address offset = random() % (12 * art.line_bytes);
        const Memory& view = bus.memories()[random() % 2];
        const bool cached = by_age.remove(offset / art.line_bytes) != 0;
        by_age.push_back(offset / art.line_bytes);
        if (by_age.size() > art.data_cache_lines) {
            by_age.pop_front();
        }
        ASSERT_EQ(cache.read(view, view.range.first + offset, now), cached ? 0 : art.wait_states) << now;
    }
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
