#include "sim/cortex_m/native/random_program.hpp"
#include "sim/cortex_m/native/twins.hpp"

#include <cstdlib>
#include <fmt/format.h>
#include <random>

namespace everycycle::sim::cortex_m::testing {
namespace {

struct Configuration {
    const char* name;
    CoreModel core;
    FlashSpec flash;
};
void PrintTo(const Configuration& configuration, std::ostream* out) { *out << configuration.name; }

class RandomLoops : public OnBothEngines, public ::testing::WithParamInterface<Configuration> {};

unsigned setting(const char* name, unsigned otherwise) {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : static_cast<unsigned>(std::stoul(text));
}

/// Cells of a few instructions, so that every kind of crossing occurs.
Partition random_partition(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<Address> edges(400);
    std::ranges::generate(edges, [&random] { return static_cast<Address>(random() % 0x4000 * 2); });
    return Partition(edges);
}

/// Runs the loop again, one instruction at a time.
std::string first_difference(const MachineSpec& machine, const RandomProgram& program, unsigned loop) {
    Twins twins(machine, {.assembly = program.assembly});
    twins.start_at(fmt::format("loop_{}", loop));
    for (int count = 0; count < 20'000 && twins.stop.reason == StopReason::Limit; ++count) {
        const Address pc = twins.referee.machine.core().pc();
        std::string before;
        for (const RegisterValue& reg : twins.referee.machine.core().registers()) {
            before += fmt::format(" {}={:x}", reg.name, reg.value);
        }
        if (const auto result = twins.agree_after(1); !result) {
            const std::uint32_t bits = std::rotl(twins.referee.word(pc), 16);
            return fmt::format("Stepping, they part at {:08x}, from{}:\n{}", bits, before, result.message());
        }
    }
    return "Stepping, they agree.";
}

TEST_P(RandomLoops, AgreeWithUnicorn) {
    constexpr unsigned loops = 24;
    constexpr unsigned hot_loops = 6;
    MachineSpec machine = spec(GetParam().core, GetParam().flash);
    machine.walks_before_translation = setting("EVERYCYCLE_WALKS", MachineSpec{}.walks_before_translation);
    const unsigned first_seed = setting("EVERYCYCLE_SEED", 1);
    unsigned ran_through = 0;
    unsigned seeds = 0;
    for (; seeds < setting("EVERYCYCLE_ROUNDS", 1); ++seeds) {
        const unsigned seed = first_seed + seeds;
        const RandomProgram program(features_of(machine), seed * 16 + static_cast<unsigned>(GetParam().core), loops);
        Twins twins(machine, {.assembly = program.assembly});
        twins.referee.machine.set_partition(random_partition(seed));
        twins.native.machine.set_partition(random_partition(seed));
        for (unsigned loop = 0; loop < loops; ++loop) {
            SCOPED_TRACE(fmt::format("seed {}, loop {}:\n{}", seed, loop, program.bodies[loop]));
            twins.start_at(fmt::format("loop_{}", loop));
            ASSERT_TRUE(twins.agree_after(5'000, 20)) << first_difference(machine, program, loop);
            for (unsigned part = 0; part < (loop < hot_loops ? 25 : 1) && twins.stop.reason == StopReason::Limit;
                 ++part) {
                ASSERT_TRUE(twins.agree_after(30'000, part % 5 == 4 ? 500 : never))
                    << first_difference(machine, program, loop);
            }
            ran_through += twins.stop.reason == StopReason::Limit ? 1 : 0;
        }
    }
    // A loop that faults is compared too, but tests little.
    EXPECT_GT(ran_through, seeds * loops * 3 / 4);
}

TEST_P(RandomLoops, AgreeWithUnicornWhenObserved) {
    constexpr unsigned loops = 6;
    MachineSpec machine = spec(GetParam().core, GetParam().flash);
    machine.walks_before_translation = 1;
    const unsigned seed = setting("EVERYCYCLE_SEED", 1);
    const RandomProgram program(features_of(machine), seed * 16 + static_cast<unsigned>(GetParam().core), loops);
    Twins twins(machine, {.assembly = program.assembly});
    std::map<const Rig*, std::vector<std::pair<Cycles, DataAccess>>> accesses;
    for (Rig* rig : {&twins.referee, &twins.native}) {
        std::mt19937 random(seed);
        std::vector<Mark> marks;
        for (Address address = 0; address < 0x4000; address += 2) {
            if (rig->machine.bus().peek(address, Width::Half) == 0xBF00 || random() % 60 == 0) {
                marks.push_back({address});
            }
        }
        std::vector<Watchpoint> watchpoints(40);
        std::ranges::generate(watchpoints, [&random] {
            const auto address = static_cast<Address>(Rig::ram + random() % (Rig::stack_top - Rig::ram));
            return Watchpoint{{address, address + 63}, random() % 2 == 0 ? Direction::Read : Direction::Write};
        });
        rig->machine.set_marks(marks);
        rig->machine.set_watchpoints(watchpoints);
        rig->machine.on_access = [&accesses, rig](DataAccess access) {
            accesses[rig].emplace_back(rig->machine.now(), access);
        };
    }
    for (unsigned loop = 0; loop < loops; ++loop) {
        SCOPED_TRACE(program.bodies[loop]);
        twins.start_at(fmt::format("loop_{}", loop));
        ASSERT_TRUE(twins.agree_after(5'000, 20));
        ASSERT_TRUE(twins.agree_after(300'000));
        ASSERT_TRUE(accesses[&twins.referee] == accesses[&twins.native]);
    }
}

INSTANTIATE_TEST_SUITE_P(
    , RandomLoops,
    ::testing::Values(Configuration{"M0", CoreModel::CortexM0, {}},
                      Configuration{"M0PlusWithPrefetch", CoreModel::CortexM0Plus, prefetching_flash},
                      Configuration{"M3", CoreModel::CortexM3, {}},
                      Configuration{"M3WithPrefetch", CoreModel::CortexM3, prefetching_flash},
                      Configuration{"M4", CoreModel::CortexM4, {}},
                      Configuration{"M4WithCaches", CoreModel::CortexM4, cached_flash},
                      Configuration{"M7", CoreModel::CortexM7, {}}, Configuration{"M23", CoreModel::CortexM23, {}},
                      Configuration{"M33", CoreModel::CortexM33, {}}),
    ::testing::PrintToStringParamName());

} // namespace
} // namespace everycycle::sim::cortex_m::testing
