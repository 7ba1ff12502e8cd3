#pragma once

#include "cortex_m/encoding.hpp"

#include <algorithm>
#include <bit>

/// The operand forms that the encoding table names. Each follows the "encoding specific operations" of the manual.
namespace everycycle::sim::cortex_m::form {

constexpr std::uint32_t sign_extended(std::uint32_t value, unsigned bits) {
    return static_cast<std::uint32_t>(static_cast<std::int32_t>(value << (32 - bits)) >> (32 - bits));
}
inline Address literal_base(const Instruction& i) { return (i.address + 4) & ~3U; }
inline std::uint32_t signed_by(bool add, std::uint32_t offset) { return add ? offset : 0U - offset; }
/// In several encodings register 15 means "none".
inline void drop_pc(Reg& reg) { reg = reg == pc_reg ? no_reg : reg; }

inline bool any(Instruction& /*instruction*/, const Fields& /*fields*/) { return true; }
inline bool never(Instruction& /*instruction*/, const Fields& /*fields*/) { return false; }
inline bool plain(Instruction& i, const Fields& /*fields*/) {
    return i.d != pc_reg && i.n != pc_reg && i.m != pc_reg && i.a != pc_reg;
}
inline bool outside_it(Instruction& i, const Fields& /*fields*/) { return !i.it.active(); }

// Data processing

/// DecodeImmShift.
inline void set_shift(Instruction& i, std::uint32_t type, std::uint32_t amount) {
    i.shift = type == 3 && amount == 0 ? Shift::Rrx : static_cast<Shift>(type);
    i.amount = static_cast<std::uint8_t>(amount == 0 && (type == 1 || type == 2) ? 32 : amount);
    if (i.op == Op::Mov && (i.amount != 0 || i.shift == Shift::Rrx)) {
        i.timing = TimingClass::Shift;
    }
}
inline bool narrow(Instruction& i, const Fields& /*fields*/) {
    i.sets_flags = !i.it.active();
    i.flags_suppressed = i.it.active();
    return true;
}
inline bool narrow_shifted(Instruction& i, const Fields& f) {
    set_shift(i, f['t'], f['h']);
    return narrow(i, f);
}
template <Shift Kind> bool narrow_shift_by(Instruction& i, const Fields& f) {
    i.shift = Kind;
    return narrow(i, f);
}
inline bool compare(Instruction& i, const Fields& f) {
    i.sets_flags = true;
    return plain(i, f);
}
inline bool high_add(Instruction& i, const Fields& /*fields*/) {
    i.timing = i.d == pc_reg ? TimingClass::BranchRegister : i.timing;
    return i.d != pc_reg || i.m != pc_reg;
}
inline bool high_move(Instruction& i, const Fields& /*fields*/) {
    i.timing = i.d == pc_reg ? TimingClass::BranchRegister : i.timing;
    return true;
}
inline bool from_sp(Instruction& i, const Fields& f) {
    i.d = f.has('d') ? i.d : sp_reg;
    i.n = sp_reg;
    i.imm *= 4;
    return true;
}
template <bool Add> bool adr(Instruction& i, const Fields& f) {
    i.imm = literal_base(i) + signed_by(Add, i.wide() ? i.imm : i.imm * 4);
    return plain(i, f);
}
/// A register 15 turns the wide operations into their comparisons, and ORR and ORN into MOV and MVN.
inline bool wide_operation(Instruction& i, const Fields& f) {
    if (i.sets_flags && (i.op == Op::And || i.op == Op::Eor || i.op == Op::Add || i.op == Op::Sub)) {
        drop_pc(i.d);
    }
    return plain(i, f);
}
/// ThumbExpandImm.
inline bool modified_immediate(Instruction& i, const Fields& f) {
    constexpr std::array<std::uint32_t, 4> repeats{1, 0x00010001, 0x01000100, 0x01010101};
    i.rotated_immediate = i.imm >= 0x400;
    i.imm = i.rotated_immediate ? std::rotr(0x80U | (i.imm & 0x7FU), static_cast<int>(i.imm >> 7U))
                                : (i.imm & 0xFFU) * repeats[i.imm >> 8U];
    return wide_operation(i, f);
}
inline bool shifted_register(Instruction& i, const Fields& f) {
    set_shift(i, f['t'], f['h']);
    return wide_operation(i, f);
}
inline bool shift_by(Instruction& i, const Fields& f) {
    i.shift = static_cast<Shift>(f['t']);
    return plain(i, f);
}
inline bool immediate16(Instruction& i, const Fields& f) {
    i.imm |= f['h'] << 12U;
    return plain(i, f);
}
inline bool extract(Instruction& i, const Fields& f) {
    i.amount = static_cast<std::uint8_t>(f['h']);
    i.imm += 1;
    return i.amount + i.imm <= 32 && plain(i, f);
}
inline bool insert(Instruction& i, const Fields& f) {
    i.amount = static_cast<std::uint8_t>(f['h']);
    i.imm = i.imm + 1 - i.amount;
    drop_pc(i.n);
    return f['i'] >= f['h'] && plain(i, f);
}
inline bool saturate(Instruction& i, const Fields& f) {
    set_shift(i, f['t'] * 2, f['h']);
    i.imm += i.op == Op::Ssat || i.op == Op::Ssat16 ? 1 : 0;
    return plain(i, f);
}
inline bool extend(Instruction& i, const Fields& f) {
    i.shift = Shift::Ror;
    i.amount = static_cast<std::uint8_t>(f['r'] * 8);
    drop_pc(i.n);
    return plain(i, f);
}
template <Shift Kind> bool pack(Instruction& i, const Fields& f) {
    set_shift(i, static_cast<std::uint32_t>(Kind), f['h']);
    return plain(i, f);
}
inline bool repeated_m(Instruction& i, const Fields& f) { return f['r'] == i.m && plain(i, f); }
inline bool parallel(Instruction& i, const Fields& f) {
    return (i.imm & 3U) != 3 && (i.imm >> 3U & 3U) != 3 && plain(i, f);
}
inline bool optional_accumulator(Instruction& i, const Fields& f) {
    drop_pc(i.a);
    return plain(i, f);
}
inline bool long_multiply(Instruction& i, const Fields& f) { return i.d != i.a && plain(i, f); }

// Loads and stores

inline void set_writeback(Instruction& i, std::uint32_t offset) {
    i.writeback = true;
    i.writeback_offset = static_cast<std::int16_t>(offset);
}
/// P, U and W, where the pattern has them, index as the manual says. A base of PC makes a literal.
inline bool address_by_offset(Instruction& i, const Fields& f, std::uint32_t offset) {
    offset = signed_by(!f.has('U') || f['U'] != 0, offset);
    i.imm = !f.has('P') || f['P'] != 0 ? offset : 0;
    if (f['W'] != 0) {
        set_writeback(i, offset);
    }
    if (i.n == pc_reg) {
        i.n = no_reg;
        i.imm += literal_base(i);
        return !i.writeback && !i.stores();
    }
    return i.writeback ? i.n != i.d && i.n != i.a : !f.has('P') || f['P'] != 0;
}
template <std::uint8_t Size> bool scaled(Instruction& i, const Fields& f) {
    i.size = Size;
    return address_by_offset(i, f, i.imm * Size);
}
template <Reg Base> bool word_from(Instruction& i, const Fields& f) {
    i.n = Base;
    return scaled<4>(i, f);
}
inline bool single(Instruction& i, const Fields& f) {
    const bool word = f['s'] == 2;
    i.size = static_cast<std::uint8_t>(1U << f['s']);
    i.amount = static_cast<std::uint8_t>(f['h']);
    return f['s'] != 3 && (!word || i.op != Op::LoadSigned) && (i.d != pc_reg || (word && i.op == Op::Load)) &&
           i.m != pc_reg && address_by_offset(i, f, i.imm);
}
inline bool literal(Instruction& i, const Fields& f) {
    i.n = pc_reg;
    return single(i, f);
}
inline bool dual(Instruction& i, const Fields& f) {
    i.size = 8;
    i.needs_alignment = true;
    return i.d != pc_reg && i.a != pc_reg && (i.stores() || i.d != i.a) && address_by_offset(i, f, i.imm * 4);
}
/// The exclusives, load-acquire and store-release.
inline bool ordered(Instruction& i, const Fields& f) {
    i.size = static_cast<std::uint8_t>(f.has('s') ? 1U << f['s'] : 4U);
    i.imm *= 4;
    i.needs_alignment = true;
    return i.size != 8 && i.a != i.n && i.a != i.d && plain(i, f);
}
inline bool multiple(Instruction& i, RegSet list, bool descending, bool writeback) {
    i.list = list;
    i.size = static_cast<std::uint8_t>(4 * std::popcount(list));
    i.imm = descending ? 0U - i.size : 0;
    i.needs_alignment = true;
    if (writeback) {
        set_writeback(i, signed_by(!descending, i.size));
    }
    return list != 0 && i.n != pc_reg;
}
inline bool push_or_pop(Instruction& i, const Fields& f) {
    i.n = sp_reg;
    const RegSet extra = f['e'] == 0 ? RegSet{0} : reg_bit(i.stores() ? lr_reg : pc_reg);
    return multiple(i, static_cast<RegSet>(f['r'] | extra), i.stores(), true);
}
inline bool narrow_multiple(Instruction& i, const Fields& f) {
    return multiple(i, static_cast<RegSet>(f['r']), false, i.stores() || (f['r'] & reg_bit(i.n)) == 0);
}
template <bool Descending> bool wide_multiple(Instruction& i, const Fields& f) {
    const RegSet barred = reg_bit(sp_reg) | (i.stores() ? reg_bit(pc_reg) : 0) | (f['W'] != 0 ? reg_bit(i.n) : 0);
    return (f['r'] & barred) == 0 && multiple(i, static_cast<RegSet>(f['r']), Descending, f['W'] != 0);
}

// Branches

inline bool table(Instruction& i, const Fields& f) {
    i.amount = static_cast<std::uint8_t>(f['s']);
    i.size = static_cast<std::uint8_t>(1U << f['s']);
    i.imm = i.n == pc_reg ? i.address + 4 : 0;
    drop_pc(i.n);
    return plain(i, f);
}
inline bool jump_by(Instruction& i, std::uint32_t halfwords, unsigned bits) {
    i.imm = i.address + 4 + sign_extended(halfwords, bits) * 2;
    return true;
}
inline bool near(Instruction& i, const Fields& /*fields*/) { return jump_by(i, i.imm, 11); }
inline bool far(Instruction& i, const Fields& f) {
    const std::uint32_t top = f['s'] != 0 ? 4U | f['j'] : f['j'] ^ 3U;
    return jump_by(i, top << 21U | i.imm, 24);
}
inline bool conditional(Instruction& i, const Fields& f) {
    i.condition = static_cast<Condition>(f['c']);
    jump_by(i, f['s'] << 19U | f['k'] << 18U | f['j'] << 17U | i.imm, i.wide() ? 20 : 8);
    return i.condition < Condition::Always && outside_it(i, f);
}
inline bool compare_branch(Instruction& i, const Fields& f) { return jump_by(i, i.imm, 32) && outside_it(i, f); }
inline bool if_then(Instruction& i, const Fields& f) {
    return outside_it(i, f) && (i.imm < 0xE0 || (i.imm < 0xF0 && std::has_single_bit(i.imm & 0xFU)));
}

// System

inline bool unconditional(Instruction& i, const Fields& /*fields*/) {
    i.condition = Condition::Always;
    return true;
}
inline bool write_special(Instruction& i, const Fields& f) {
    i.amount = static_cast<std::uint8_t>(f['k']);
    return plain(i, f);
}

// Floating point

inline Reg single_register(const Fields& f, char upper, char lowest) {
    return static_cast<Reg>(f[upper] << 1U | f[lowest]);
}
inline Reg double_register(const Fields& f, char lower, char highest) {
    return static_cast<Reg>((f[highest] << 4U | f[lower]) * 2);
}
inline Rounding directed(const Fields& f) {
    constexpr std::array modes{Rounding::Away, Rounding::Nearest, Rounding::Up, Rounding::Down};
    return modes[f['r']];
}

/// VFPExpandImm.
inline bool fp_immediate(Instruction& i, const Fields& /*fields*/) {
    const bool small = (i.imm & 0x40U) != 0;
    const std::uint32_t exponent = !small ? 0x40000000U : i.is_double ? 0x3FC00000U : 0x3E000000U;
    i.imm = (i.imm & 0x80U) << 24U | exponent | (i.imm & 0x3FU) << (i.is_double ? 16U : 19U);
    return true;
}
inline bool select(Instruction& i, const Fields& f) {
    constexpr std::array conditions{Condition::Eq, Condition::Vs, Condition::Ge, Condition::Gt};
    i.imm = static_cast<std::uint32_t>(conditions[f['c']]);
    return outside_it(i, f);
}
inline bool other_precision(Instruction& i, const Fields& f) {
    i.fd = i.is_double ? single_register(f, 'u', 'D') : double_register(f, 'u', 'D');
    return true;
}
inline bool from_single_word(Instruction& i, const Fields& f) {
    i.fm = single_register(f, 'w', 'M');
    return true;
}
inline bool to_single_word(Instruction& i, const Fields& f) {
    i.fd = single_register(f, 'u', 'D');
    return true;
}
inline bool from_integer(Instruction& i, const Fields& f) {
    i.imm = 32;
    return from_single_word(i, f);
}
inline bool to_integer(Instruction& i, const Fields& f) {
    i.imm = 32;
    i.rounding = f.has('r') ? directed(f) : f['t'] != 0 ? Rounding::Zero : Rounding::Fpscr;
    return to_single_word(i, f) && (!f.has('r') || outside_it(i, f));
}
template <Rounding Mode> bool fixed_point(Instruction& i, const Fields& f) {
    const std::uint32_t whole_bits = f['h'] << 1U | f['l'];
    i.fm = i.fd;
    i.imm = f['e'] != 0 ? 32 : 16;
    i.amount = static_cast<std::uint8_t>(i.imm - whole_bits);
    i.rounding = Mode;
    return whole_bits <= i.imm;
}
inline bool round(Instruction& i, const Fields& f) {
    i.imm = f.has('r') || f.has('t') ? 0 : 1;
    i.rounding = f.has('r') ? directed(f) : f['t'] != 0 ? Rounding::Zero : Rounding::Fpscr;
    return !f.has('r') || outside_it(i, f);
}
/// One word or two between core and FP registers. The letter h picks a half of a double register.
inline bool fp_core_move(Instruction& i, const Fields& f) {
    const bool pair = i.m != no_reg || i.a != no_reg;
    Reg& fp = i.op == Op::VmovFromCore ? i.fd : i.fm;
    fp = f.has('h') ? static_cast<Reg>(double_register(f, i.op == Op::VmovFromCore ? 'u' : 'w',
                                                       i.op == Op::VmovFromCore ? 'D' : 'M') +
                                       f['h'])
                    : fp;
    i.is_double = false;
    return fp + (pair ? 1 : 0) < 32 && (i.a == no_reg || i.a != i.d) && plain(i, f);
}
inline bool read_fpscr(Instruction& i, const Fields& /*fields*/) {
    i.sets_flags = i.d == pc_reg;
    drop_pc(i.d);
    return true;
}
inline bool fp_single_transfer(Instruction& i, const Fields& f) {
    i.size = i.is_double ? 8 : 4;
    i.needs_alignment = true;
    return address_by_offset(i, f, i.imm * 4);
}
inline bool fp_multiple(Instruction& i, const Fields& f) {
    // With an odd count of words for doubles it is FLDMX or FSTMX, whose last word is skipped.
    const std::uint32_t words = i.is_double ? i.imm & ~1U : i.imm;
    const std::uint32_t offset = signed_by(f['U'] != 0, i.imm * 4);
    i.size = static_cast<std::uint8_t>(words * 4);
    i.imm = f['U'] != 0 ? 0 : offset;
    i.needs_alignment = true;
    if (f['W'] != 0) {
        set_writeback(i, offset);
    }
    return f['P'] != f['U'] && words != 0 && i.fd + words <= 32 && plain(i, f);
}

} // namespace everycycle::sim::cortex_m::form
