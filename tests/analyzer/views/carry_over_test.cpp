#include "machine/error.hpp"
#include "views/carry_over.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {
namespace {

/// In the second build `moved` lies elsewhere, `edited` has grown and stands two lines lower, and `dropped` is gone.
class CarryOverTest : public testing::Test {
protected:
    static Function function(std::string name, AddressRange range, std::uint32_t line) {
        return {.name = std::move(name), .entry = range.first, .extents = {range}, .source = SourceLine{0, line}};
    }

    Program before{.functions = {function("moved", {0, 9}, 1), function("edited", {10, 19}, 10),
                                 function("dropped", {20, 29}, 20)},
                   .modules = {{"main.c"}},
                   .lines = {{{10, 11}, {0, 10}}, {{12, 15}, {0, 11}}, {{16, 19}, {0, 12}}}};
    Program after{.functions = {function("edited", {0, 15}, 12), function("moved", {40, 49}, 1)},
                  .modules = {{"main.c"}},
                  .lines = {{{0, 3}, {0, 12}}, {{4, 11}, {0, 13}}, {{12, 15}, {0, 15}}}};
    CarryOver carry{before, after};
};

TEST_F(CarryOverTest, OffsetsStayInAFunctionOfTheSameSize) { EXPECT_EQ(carry.range({2, 5}), (AddressRange{42, 45})); }

TEST_F(CarryOverTest, AWholeFunctionStaysWhole) { EXPECT_EQ(carry.range({10, 19}), (AddressRange{0, 15})); }

TEST_F(CarryOverTest, PartOfAChangedFunctionGoesByItsLines) { EXPECT_EQ(carry.range({12, 15}), (AddressRange{4, 11})); }

TEST_F(CarryOverTest, CodeThatIsGoneIsRefused) {
    EXPECT_THAT([this] { return carry.range({20, 29}); }, testing::ThrowsMessage<InputError>("dropped is gone"));
    EXPECT_THAT([this] { return carry.range({16, 17}); }, testing::ThrowsMessage<InputError>("edited has changed"));
    EXPECT_THAT(carry.addresses(std::vector<Address>{4, 22, 100}), testing::ElementsAre(44, 100));
}

} // namespace
} // namespace everycycle::analyzer
