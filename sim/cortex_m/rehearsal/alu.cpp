#include "cortex_m/rehearsal/alu.hpp"

#include "cortex_m/apsr.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

namespace {

struct Shifted {
    std::uint32_t value;
    bool carry;
};

/// The manual's Shift_C.
Shifted shift_with_carry(std::uint32_t value, Shift shift, unsigned amount, bool carry) {
    if (shift == Shift::Rrx) {
        return {value >> 1 | flag_at(carry, 31), flag_in(value, 0)};
    }
    if (amount == 0) {
        return {value, carry};
    }
    if (shift == Shift::Ror) {
        const std::uint32_t rotated = std::rotr(value, static_cast<int>(amount));
        return {rotated, flag_in(rotated, 31)};
    }
    amount = std::min(amount, 33U);
    if (shift == Shift::Lsl) {
        const std::uint64_t wide = std::uint64_t{value} << amount;
        return {static_cast<std::uint32_t>(wide), flag_in(wide >> 32, 0)};
    }
    const std::int64_t whole = shift == Shift::Asr ? std::int64_t{static_cast<std::int32_t>(value)} : value;
    return {static_cast<std::uint32_t>(whole >> amount), flag_in(whole >> (amount - 1), 0)};
}

std::uint32_t reversed_bits(std::uint32_t value) {
    std::uint32_t result = 0;
    for (unsigned bit = 0; bit < 32; ++bit) {
        result |= flag_at(flag_in(value, bit), 31 - bit);
    }
    return result;
}

/// The operations with one result, from the values of Rn, the second operand, Ra and Rd.
std::uint32_t result_of(const Instruction& i, std::uint32_t n, std::uint32_t m, std::uint32_t a, std::uint32_t d) {
    const auto field = static_cast<std::uint32_t>((std::uint64_t{1} << i.imm % 64) - 1);
    const auto as_signed = [](std::uint32_t value) { return std::int64_t{static_cast<std::int32_t>(value)}; };
    switch (i.op) {
    case Op::And: return n & m;
    case Op::Bic: return n & ~m;
    case Op::Orr: return n | m;
    case Op::Orn: return n | ~m;
    case Op::Eor: return n ^ m;
    case Op::Mov:
    case Op::ShiftByRegister: return m;
    case Op::Mvn: return ~m;
    case Op::Movt: return (d & 0xFFFFU) | i.imm << 16;
    case Op::Bfi: return (d & ~(field << i.amount)) | (n & field) << i.amount;
    case Op::Ubfx: return n >> i.amount & field;
    case Op::Sbfx: return as_signed(n << (32 - i.amount - i.imm)) >> (32 - i.imm);
    case Op::Uxtb: return n + (m & 0xFFU);
    case Op::Uxth: return n + (m & 0xFFFFU);
    case Op::Sxtb: return n + static_cast<std::int8_t>(m);
    case Op::Sxth: return n + static_cast<std::int16_t>(m);
    case Op::Rev: return __builtin_bswap32(m);
    case Op::Rev16: return std::rotr(__builtin_bswap32(m), 16);
    case Op::Revsh: return static_cast<std::int16_t>(__builtin_bswap16(m));
    case Op::Rbit: return reversed_bits(m);
    case Op::Clz: return std::countl_zero(m);
    case Op::Udiv: return m == 0 ? 0 : n / m;
    case Op::Sdiv: return m == 0 ? 0 : as_signed(n) / as_signed(m);
    case Op::Mul: return n * m + a;
    case Op::Mls: return a - n * m;
    default: return 0;
    }
}

void multiply_long(const Instruction& i, Registers& regs) {
    const auto extended = [&](Reg reg) {
        const bool is_signed = i.op == Op::Smull || i.op == Op::Smlal;
        return is_signed ? static_cast<std::uint64_t>(static_cast<std::int32_t>(regs.r[reg])) : regs.r[reg];
    };
    const std::uint64_t addend =
        i.op == Op::Umlal || i.op == Op::Smlal ? std::uint64_t{regs.r[i.a]} << 32 | regs.r[i.d] : 0;
    const std::uint64_t product = extended(i.n) * extended(i.m) + addend;
    regs.r[i.d] = product;
    regs.r[i.a] = product >> 32;
}

} // namespace

Rehearsal::Step compute(const Instruction& instruction, Registers& regs) {
    const Op op = instruction.op;
    Rehearsal::Step step{instruction.address};
    if (op >= Op::Umull && op <= Op::Smlal) {
        multiply_long(instruction, regs);
        return step;
    }
    const auto value = [&](Reg reg) {
        return reg == no_reg ? 0 : reg == pc_reg ? instruction.address + 4 : regs.r[reg];
    };
    const std::uint32_t n = value(instruction.n);
    Shifted m{instruction.imm, instruction.rotated_immediate ? flag_in(instruction.imm, 31) : regs.c};
    if (op == Op::ShiftByRegister) {
        m = shift_with_carry(n, instruction.shift, value(instruction.m) & 0xFFU, regs.c);
    } else if (instruction.m != no_reg) {
        m = shift_with_carry(value(instruction.m), instruction.shift, instruction.amount, regs.c);
    }

    std::uint32_t result = 0;
    bool overflow = regs.v;
    if (op >= Op::Add && op <= Op::Rsb) {
        const bool subtracts = op == Op::Sub || op == Op::Sbc;
        step = {instruction.address, Rehearsal::Kind::Comparison, n, subtracts || op == Op::Rsb ? m.value : -m.value};
        const std::uint32_t left = op == Op::Rsb ? ~n : n;
        const std::uint32_t right = subtracts ? ~m.value : m.value;
        const bool carry_in = op == Op::Adc || op == Op::Sbc ? regs.c : op != Op::Add;
        const std::uint64_t sum = std::uint64_t{left} + right + (carry_in ? 1 : 0);
        result = sum;
        m.carry = sum != result;
        overflow = flag_in((left ^ result) & (right ^ result), 31);
    } else {
        result = result_of(instruction, n, m.value, value(instruction.a), value(instruction.d));
        step = {instruction.address, Rehearsal::Kind::Test, result};
    }
    if (instruction.d != no_reg) {
        regs.r[instruction.d] = result;
    }
    if (instruction.sets_flags) {
        regs.n = flag_in(result, 31);
        regs.z = result == 0;
        regs.c = m.carry;
        regs.v = overflow;
    }
    return step;
}

} // namespace everycycle::sim::cortex_m
