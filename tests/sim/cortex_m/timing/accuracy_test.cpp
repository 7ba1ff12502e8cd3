#include "accuracy/chips.hpp"
#include "accuracy/scorecard.hpp"

#include <gmock/gmock.h>

namespace everycycle::accuracy {
namespace {

/// Stores 7 in the first two words of RAM.
Measurement storing_sevens(std::vector<Dump> dumps) {
    return {.flash = {0x00, 0x10, 0x00, 0x20, 0x09, 0x00, 0x00, 0x08, // the stack and the reset vector
                      0x4F, 0xF0, 0x00, 0x50,                         // mov.w r0, #0x20000000
                      0x07, 0x21,                                     // movs r1, #7
                      0xC0, 0xE9, 0x00, 0x11,                         // strd r1, r1, [r0]
                      0xFE, 0xE7},                                    // b .
            .start = 0x0800'0008,
            .exit = 0x0800'0012,
            .dumps = std::move(dumps)};
}

Scorecard score(const std::string& array, std::vector<std::uint8_t> measured) {
    Scorecard scorecard;
    scorecard.add(
        compare(measured_chips().at("stm32f100"), storing_sevens({{array, 0x2000'0000, std::move(measured)}})));
    return scorecard;
}

TEST(AccuracyCommand, FailsOnAWrongEffectSequenceOrProgram) {
    for (const char* array : {"results", "times", "cyccnt"}) {
        EXPECT_TRUE(score(array, {7, 0, 0, 0}).passes()) << array;
        EXPECT_FALSE(score(array, {8, 0, 0, 0}).passes()) << array;
    }
    EXPECT_FALSE(Scorecard().passes());
}

TEST(AccuracyCommand, DoesNotCountUnusedEntriesAsExact) {
    EXPECT_THAT(score("times", {7, 0, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0}).summary(),
                ::testing::HasSubstr("1 of 2 exact (50.00%), 100.00% within a cycle"));
}

} // namespace
} // namespace everycycle::accuracy
