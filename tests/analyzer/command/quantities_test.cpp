#include "command/quantities.hpp"
#include "support/refusal.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

TEST(Quantities, DurationsAreExact) {
    EXPECT_EQ(parse_duration("2s"), Duration(std::chrono::seconds(2)));
    EXPECT_EQ(parse_duration("0.3 MS"), Duration(std::chrono::microseconds(300)));
    EXPECT_EQ(parse_duration("250µs"), Duration(std::chrono::microseconds(250)));
    EXPECT_EQ(parse_duration("1.5h"), Duration(std::chrono::minutes(90)));
    EXPECT_EQ(parse_duration("1e6cycles"), Duration(Cycles{1'000'000}));
    EXPECT_EQ(parse_duration("1_000_001 cycles"), Duration(Cycles{1'000'001}));
    for (const char* text : {"", "5", "s", "-1s", "1,5s", "1.5cycles", "nans", "infs", "2 m", "1e9h"}) {
        EXPECT_THROW(parse_duration(text), InputError) << text;
    }
}

TEST(Quantities, RatesSizesAndShares) {
    EXPECT_EQ(parse_frequency("11.0592MHz").value, 11'059'200);
    EXPECT_EQ(parse_frequency("32.768 khz").value, 32'768);
    EXPECT_EQ(parse_frequency("16000000").value, 16'000'000);
    // It was probably meant in megahertz.
    EXPECT_THROW(parse_frequency("72"), InputError);
    EXPECT_EQ(parse_bytes("1.5 KiB"), 1536);
    EXPECT_DOUBLE_EQ(parse_percentage("2.5%"), 0.025);
    EXPECT_THROW(parse_percentage("0.02"), InputError);
}

TEST(Quantities, Stubs) {
    const auto parts = [](std::string_view text) {
        const StubOption stub = parse_stub(text);
        return std::tuple(stub.function, stub.result, stub.cycles);
    };
    EXPECT_EQ(parts("init"), std::tuple("init", 0, 0));
    EXPECT_EQ(parts("read=0x2A"), std::tuple("read", 42, 0));
    EXPECT_EQ(parts("put(int, int)=-1, 200cycles"), std::tuple("put(int, int)", 0xFFFF'FFFF, 200));
    EXPECT_THAT(test::refusal([] { parse_stub("read=1,2ms"); }), testing::HasSubstr("FUNCTION=RESULT,CYCLES"));
}

} // namespace
} // namespace everycycle::analyzer
