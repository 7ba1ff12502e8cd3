#include "target/board.hpp"

#include <gtest/gtest.h>

namespace everycycle::analyzer {
namespace {

TEST(GenericCore, FollowsSystemCoreClockUnlessTheClockIsGiven) {
    constexpr Address variable = 0x2000'0000, systick_reload = 0xE000'E014;
    for (const std::optional<Hertz> given : {std::optional<Hertz>{}, std::optional{Hertz{8'000'000}}}) {
        Program program{.architecture = Architecture::CortexM,
                        .segments = {{0, {0, 4, 0, 0x20, 9, 0, 0, 0, 0xFE, 0xE7}}},
                        .vector_table = 0,
                        .symbols = {{"SystemCoreClock", variable, 4}}};
        Board board(program, {.target = "cortex-m4", .clock = given});
        sim::Bus& bus = board.machine().bus();
        bus.write(variable, sim::Width::Word, 80'000'000);
        bus.write(systick_reload, sim::Width::Word, 79'999);
        EXPECT_EQ(board.machine().clock().rate(), given.value_or(Hertz{80'000'000}));
        EXPECT_EQ(bus.read(systick_reload, sim::Width::Word), 79'999);
    }
}

} // namespace
} // namespace everycycle::analyzer
