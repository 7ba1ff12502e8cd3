#include "cortex_m/timing/timing.hpp"

#include <gtest/gtest.h>

// Translated code is keyed on the timing state, so needless differences cost speed.
namespace everycycle::sim::cortex_m {
namespace {

constexpr std::uint32_t add_immediate = 0x3001;
constexpr std::uint32_t wide_add = 0xF1010101;
constexpr std::uint32_t load_pair = 0xE9D42300;
constexpr std::uint32_t compare = 0x4280;
constexpr std::uint32_t it_equal = 0xBF08;
constexpr std::uint32_t wide_call = 0xF000F800;

class Automaton : public ::testing::TestWithParam<CoreModel> {
protected:
    /// Steps through all but the last instruction, which lie so that the last is at the same address every time.
    [[nodiscard]] static Step last_step(const std::vector<std::uint32_t>& code, bool last_is_executed = true) {
        const MachineSpec spec{.core = GetParam()};
        const auto timing = make_timing(spec, {}, {});
        Address address = 0x102;
        for (const std::uint32_t bits : code) {
            address -= bits > 0xFFFF ? 4 : 2;
        }
        Step step;
        Instruction instruction = decode(address, code.front(), {}, features_of(spec));
        for (std::size_t index = 1; index < code.size(); ++index) {
            const Instruction next = decode(instruction.end(), code[index], instruction.it_after(), features_of(spec));
            step =
                timing->step(step.state, instruction, {.executed = last_is_executed || index + 1 < code.size()}, next);
            instruction = next;
        }
        return step;
    }
};

INSTANTIATE_TEST_SUITE_P(, Automaton,
                         ::testing::Values(CoreModel::CortexM3, CoreModel::CortexM7, CoreModel::CortexM33));

TEST_P(Automaton, ASkippedAluInstructionIsLikeAnExecutedOne) {
    for (const std::uint32_t conditional : {add_immediate, wide_add}) {
        const std::vector code{load_pair, compare, it_equal, conditional, add_immediate};
        EXPECT_EQ(last_step(code, true), last_step(code, false));
    }
}

TEST_P(Automaton, ACallForgetsWhatCameBefore) {
    const TimingState state = last_step({add_immediate, wide_call, add_immediate}).state;
    EXPECT_EQ(last_step({wide_add, load_pair, wide_call, add_immediate}).state, state);
    EXPECT_EQ(last_step({compare, it_equal, wide_add, wide_call, add_immediate}).state, state);
}

} // namespace
} // namespace everycycle::sim::cortex_m
