#pragma once

#include "cortex_m/registers.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace everycycle::sim::cortex_m::native {

/// N and Z always change together, so they count as one.
enum class Flag : std::uint8_t { Nz, C, V };
inline constexpr std::array each_flag{Flag::Nz, Flag::C, Flag::V};

using FlagSet = std::uint8_t;
constexpr FlagSet flag_bit(Flag flag) { return static_cast<FlagSet>(1U << static_cast<unsigned>(flag)); }
inline constexpr FlagSet all_flags = 7;

/// Packed, since every exit of every block keeps six.
struct [[gnu::packed]] FlagOperand {
    enum class Kind : std::uint8_t { Constant, Register, Slot };

    Kind kind = Kind::Constant;
    /// The constant, the guest register, or the index into `Context::flag_slots`.
    std::uint32_t value = 0;

    static constexpr FlagOperand constant(std::uint32_t value) { return {Kind::Constant, value}; }
    static constexpr FlagOperand reg(Reg reg) { return {Kind::Register, reg}; }
    bool operator==(const FlagOperand&) const = default;
};

/// How to work a flag out, should anything ask for it. Most flags are overwritten first, and so cost nothing.
struct FlagRecipe {
    enum class Kind : std::uint8_t {
        /// It is in `Registers`.
        Stored,
        /// Those of a & b, a + b and a - b.
        And,
        Add,
        Sub,
        /// Those of the addition or subtraction of b that gave a: its first operand need not be kept.
        Sum,
        Difference,
        /// Bit b of a.
        Bit,
    };

    Kind kind = Kind::Stored;
    FlagOperand a;
    FlagOperand b;

    static constexpr FlagRecipe of_value(FlagOperand value) { return {Kind::And, value, value}; }
    static constexpr FlagRecipe bit(FlagOperand value, unsigned bit) {
        return {Kind::Bit, value, FlagOperand::constant(bit)};
    }
    [[nodiscard]] constexpr bool uses(FlagOperand operand) const { return a == operand || b == operand; }
    [[nodiscard]] constexpr bool uses_slot() const {
        return a.kind == FlagOperand::Kind::Slot || b.kind == FlagOperand::Kind::Slot;
    }
    bool operator==(const FlagRecipe&) const = default;
};

struct FlagState {
    std::array<FlagRecipe, 3> recipes;

    FlagRecipe& operator[](Flag flag) { return recipes[static_cast<unsigned>(flag)]; }
    const FlagRecipe& operator[](Flag flag) const { return recipes[static_cast<unsigned>(flag)]; }
    [[nodiscard]] bool are_stored() const {
        return std::ranges::all_of(recipes,
                                   [](const FlagRecipe& each) { return each.kind == FlagRecipe::Kind::Stored; });
    }
    bool operator==(const FlagState&) const = default;
};

/// Follows the recipes outside translated code, and stores the flags.
void work_out(const FlagState& flags, std::span<const std::uint32_t> slots, Registers& registers);

FlagSet flags_read(Condition condition);
/// By the operation itself, apart from its condition.
FlagSet flags_read(const Instruction& instruction);
/// Those whose old value is gone afterwards.
FlagSet flags_written(const Instruction& instruction);

} // namespace everycycle::sim::cortex_m::native
