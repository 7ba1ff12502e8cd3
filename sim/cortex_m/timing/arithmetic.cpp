#include "cortex_m/timing/arithmetic.hpp"

#include <array>
#include <bit>

namespace everycycle::sim::cortex_m {

namespace {

constexpr std::uint32_t sign_bit = 0x8000'0000;

bool is_negative(std::uint32_t value) { return (value & sign_bit) != 0; }
std::uint32_t magnitude_of(std::uint32_t value) { return is_negative(value) ? 0U - value : value; }
int bit_length(std::uint32_t value) { return 32 - std::countl_zero(value); }

int quotient_bits(Op op, std::uint32_t dividend, std::uint32_t divisor) {
    if (op == Op::Udiv) {
        return bit_length(dividend) - bit_length(divisor);
    }
    const int bits = bit_length(magnitude_of(dividend)) - bit_length(magnitude_of(divisor));
    if (!is_negative(divisor)) {
        return bits;
    }
    return bits + (std::has_single_bit(magnitude_of(divisor)) ? 1 : 0) - (dividend == sign_bit ? 1 : 0);
}

/// 0 if only the low halfword is other than zero, 1 if only the high one is, 2 if both are.
std::size_t halves_of(std::uint32_t value) {
    if (value <= 0xFFFF) {
        return 0;
    }
    return (value & 0xFFFFU) == 0 ? 1 : 2;
}

struct LongMultiplyCost {
    std::uint8_t plain;
    std::uint8_t accumulating;
    /// A signed form takes one more cycle if this operand is negative.
    bool sign_of_rn;
    bool sign_of_rm;
};

constexpr std::array<std::array<LongMultiplyCost, 3>, 3> long_multiply_costs{{
    {{{0, 0, false, false}, {1, 2, false, true}, {1, 2, false, true}}},
    {{{1, 2, false, false}, {0, 2, true, true}, {1, 3, false, false}}},
    {{{1, 2, false, false}, {1, 3, true, true}, {2, 4, false, false}}},
}};

} // namespace

std::uint8_t extra_divide_cycles(Op op, std::uint32_t dividend, std::uint32_t divisor) {
    if (dividend == 0 || divisor == 0) {
        return 0;
    }
    const int bits = quotient_bits(op, dividend, divisor);
    return static_cast<std::uint8_t>(bits < 0 ? 1 : 3 + bits / 4);
}

std::uint8_t extra_long_multiply_cycles(Op op, std::uint32_t rn, std::uint32_t rm) {
    if (rn == 0 || rm == 0) {
        return 0;
    }
    const LongMultiplyCost& cost = long_multiply_costs[halves_of(rn)][halves_of(rm)];
    const bool is_signed = op == Op::Smull || op == Op::Smlal;
    const bool corrects_sign =
        is_signed && ((cost.sign_of_rn && is_negative(rn)) || (cost.sign_of_rm && is_negative(rm)));
    const bool accumulates = op == Op::Umlal || op == Op::Smlal;
    return static_cast<std::uint8_t>((accumulates ? cost.accumulating : cost.plain) + (corrects_sign ? 1 : 0));
}

} // namespace everycycle::sim::cortex_m
