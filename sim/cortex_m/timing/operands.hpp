#pragma once

#include "cortex_m/instruction.hpp"

/// Questions about an instruction that more than one timing model asks.
namespace everycycle::sim::cortex_m {

/// An ALU operation whose second operand goes through the shifter. A plain shift is not one.
inline bool has_shifted_register(const Instruction& i) {
    return i.timing == TimingClass::Alu && i.op != Op::Mov && i.m != no_reg && (i.amount != 0 || i.shift == Shift::Rrx);
}

inline bool extends_and_adds(const Instruction& i) { return i.timing == TimingClass::Extend && i.n != no_reg; }

inline bool multiplies(const Instruction& i) {
    return i.timing >= TimingClass::Multiply && i.timing <= TimingClass::DspMultiply;
}

inline bool is_single_load(const Instruction& i) {
    return i.timing == TimingClass::Load || (i.timing == TimingClass::FpLoad && i.size == 4);
}

inline bool is_single_store(const Instruction& i) {
    return i.timing == TimingClass::Store || (i.timing == TimingClass::FpStore && i.size == 4);
}

inline bool is_fp_multiply_accumulate(const Instruction& i) {
    return i.timing == TimingClass::FpMultiplyAccumulate || i.timing == TimingClass::FpFusedMultiplyAccumulate;
}

inline bool is_fp_arithmetic(const Instruction& i) {
    return i.timing >= TimingClass::FpAdd && i.timing <= TimingClass::FpSqrt;
}

/// A VMOV between two core registers and the FPU.
inline bool moves_register_pair(const Instruction& i) {
    return (i.op == Op::VmovFromCore && i.m != no_reg) || (i.op == Op::VmovToCore && i.a != no_reg);
}

inline bool reads_flags(const Instruction& i) {
    return i.condition != Condition::Always || i.op == Op::Adc || i.op == Op::Sbc;
}

/// The core registers that a multiply only adds to, or that a store only stores.
inline RegSet addends_and_stored(const Instruction& i) {
    return multiplies(i) || i.stores() ? i.reads & ~(reg_bit(i.n) | reg_bit(i.m)) : 0;
}

/// The FP registers that a multiply-accumulate only adds to.
inline std::uint32_t fp_addend(const Instruction& i) {
    return is_fp_multiply_accumulate(i) && i.fd != i.fn && i.fd != i.fm ? i.fp_writes : 0;
}

/// What a transfer loads last; for another instruction, all that it writes.
inline RegSet last_results(const Instruction& i) {
    switch (i.timing) {
    case TimingClass::Load: return reg_bit(i.d);
    case TimingClass::LoadDual: return reg_bit(i.a);
    case TimingClass::LoadMultiple: return std::bit_floor(i.list);
    default: return i.transfers() ? 0 : i.writes;
    }
}

} // namespace everycycle::sim::cortex_m
