#include "cortex_m/native/flag_state.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {
constexpr FlagSet nz_flags = flag_bit(Flag::Nz);
constexpr FlagSet c_flag = flag_bit(Flag::C);
constexpr FlagSet v_flag = flag_bit(Flag::V);

struct FlagResult {
    std::uint32_t result = 0;
    bool carry = false;
    bool overflow = false;
};

/// The manual's AddWithCarry.
FlagResult add_with_carry(std::uint32_t x, std::uint32_t y, std::uint32_t carry_in) {
    const std::uint64_t sum = std::uint64_t{x} + y + carry_in;
    const auto result = static_cast<std::uint32_t>(sum);
    return {result, sum != result, ((x ^ result) & (y ^ result)) >> 31U != 0};
}

FlagResult follow_recipe(const FlagRecipe& recipe, std::span<const std::uint32_t> slots, const Registers& registers) {
    const auto value = [&](FlagOperand operand) {
        using enum FlagOperand::Kind;
        return operand.kind == Register ? registers.r[operand.value]
               : operand.kind == Slot   ? slots[operand.value]
                                        : operand.value;
    };
    const std::uint32_t a = value(recipe.a);
    const std::uint32_t b = value(recipe.b);
    switch (recipe.kind) {
    case FlagRecipe::Kind::Add: return add_with_carry(a, b, 0);
    case FlagRecipe::Kind::Sub: return add_with_carry(a, ~b, 1);
    case FlagRecipe::Kind::Sum: return add_with_carry(a - b, b, 0);
    case FlagRecipe::Kind::Difference: return add_with_carry(a + b, ~b, 1);
    case FlagRecipe::Kind::Bit: return {.carry = (a >> b & 1U) != 0};
    default: return {.result = a & b};
    }
}

} // namespace

void work_out(const FlagState& flags, std::span<const std::uint32_t> slots, Registers& registers) {
    if (flags[Flag::Nz].kind != FlagRecipe::Kind::Stored) {
        const std::uint32_t result = follow_recipe(flags[Flag::Nz], slots, registers).result;
        registers.n = result >> 31U != 0;
        registers.z = result == 0;
    }
    if (flags[Flag::C].kind != FlagRecipe::Kind::Stored) {
        registers.c = follow_recipe(flags[Flag::C], slots, registers).carry;
    }
    if (flags[Flag::V].kind != FlagRecipe::Kind::Stored) {
        registers.v = follow_recipe(flags[Flag::V], slots, registers).overflow;
    }
}

FlagSet flags_read(Condition condition) {
    constexpr std::array<FlagSet, 8> by_pair{
        nz_flags, c_flag, nz_flags, v_flag, nz_flags | c_flag, nz_flags | v_flag, nz_flags | v_flag, 0};
    return by_pair[static_cast<unsigned>(condition) / 2];
}

FlagSet flags_read(const Instruction& i) {
    if (i.op == Op::Vsel) {
        return flags_read(static_cast<Condition>(i.imm));
    }
    // A shift by a register that holds 0 passes the old carry on.
    const bool carry_in =
        i.op == Op::Adc || i.op == Op::Sbc || i.shift == Shift::Rrx || (i.op == Op::ShiftByRegister && i.sets_flags);
    return carry_in ? c_flag : 0;
}

FlagSet flags_written(const Instruction& i) {
    if (!i.sets_flags) {
        return 0;
    }
    if ((i.op >= Op::Add && i.op <= Op::Rsb) || i.op == Op::Vmrs) {
        return all_flags;
    }
    const bool shifts = i.op == Op::ShiftByRegister || i.rotated_immediate || i.amount != 0 || i.shift == Shift::Rrx;
    return shifts ? nz_flags | c_flag : nz_flags;
}

} // namespace everycycle::sim::cortex_m::native
