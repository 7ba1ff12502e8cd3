#pragma once

#include "cortex_m/timing/operands.hpp"

/// What the Cortex-M3 and M4 make of an instruction, or of two in a row, whatever the state of the pipeline.
namespace everycycle::sim::cortex_m::m3_m4 {

struct Variant {
    /// The M3. The M4 does any multiply in one cycle.
    bool multiplies_in_steps;
    /// On the M4 a transfer with writeback can overlap a load too.
    bool overlaps_writeback;
    /// Revision 1 of the M3, whose decoder and fetch unit differ in a few corners.
    bool early_revision;
    bool one_code_port;
};

/// It leaves execute after its address cycle. A register offset leaves no port to read the data until a cycle later,
/// and an exclusive store must wait for its answer.
inline bool is_background_store(const Instruction& i) {
    return is_single_store(i) && i.m == no_reg && i.op != Op::StoreExclusive;
}

inline bool is_long_multiply(const Instruction& i) {
    return i.timing == TimingClass::LongMultiply || i.timing == TimingClass::LongMultiplyAccumulate;
}

inline bool takes_operand_cycles(const Variant& variant, const Instruction& i) {
    return i.timing == TimingClass::Divide || (variant.multiplies_in_steps && is_long_multiply(i));
}

/// The decoder has its own path from LR.
inline bool branches_to_lr(const Instruction& i) {
    return i.flow != Flow::Straight && i.m == lr_reg &&
           (i.op == Op::Bx || i.op == Op::Blx || i.op == Op::Mov || i.op == Op::Stub);
}

inline bool adds_to_pc(const Instruction& i) { return i.flow != Flow::Straight && i.op == Op::Add; }

/// The registers that it reads in decode, to form an address. ADD PC,Rm waits for R0, which it does not use.
inline RegSet early_reads(const Instruction& i) { return adds_to_pc(i) ? reg_bit(0) : i.address_reads; }

/// The registers that it writes too late for an address to be formed from them in its last cycle.
inline RegSet late_writes(const Variant& variant, const Instruction& i) {
    if (i.timing == TimingClass::Store) {
        return i.writes;
    }
    if (i.transfers()) {
        // Loaded data has a short cut to the address adder, unless writeback may need that.
        return i.writeback || (i.op == Op::LoadMultiple && !i.wide()) ? last_results(i) : 0;
    }
    return is_long_multiply(i) && variant.multiplies_in_steps ? reg_bit(i.a) : i.writes;
}

/// May `next`, if it is a NOP or is skipped, start in the data cycle of `i`?
inline bool hides_idle(const Instruction& i, const Instruction& next) {
    if (is_single_store(i)) {
        return i.m == no_reg || next.timing == TimingClass::Nop;
    }
    return is_single_load(i) && i.d != sp_reg && i.d != pc_reg;
}

/// May the transfer `next` start in the data cycle of `i`?
inline bool hides_transfer(const Variant& variant, const Instruction& i, const Instruction& next,
                           bool base_is_written) {
    const RegSet unwritten = base_is_written ? reg_bit(i.d) : i.writes;
    return is_single_load(i) && i.d != sp_reg && i.d != pc_reg && (is_single_load(next) || is_single_store(next)) &&
           (!next.writeback || variant.overlaps_writeback) && (next.address_reads & unwritten) == 0;
}

/// Does `next` add to `product`, and need it for nothing else?
inline bool accumulates_onto(Reg product, const Instruction& next) {
    return next.op == Op::Mul && next.a == product && next.n != product && next.m != product;
}

/// May an IT that follows be decoded together with it?
inline bool folds_it(const Variant& variant, const Instruction& i) {
    const bool uses_sp = (i.writes & reg_bit(sp_reg)) != 0 || (i.op == Op::Sub && i.d == no_reg && i.n == sp_reg);
    return !i.wide() && !i.transfers() && i.flow == Flow::Straight && !i.it.active() && i.op != Op::Cps &&
           i.timing != TimingClass::Trap && i.timing != TimingClass::Sleep &&
           (variant.early_revision ? i.op != Op::Mul : !uses_sp);
}

/// The cycles from the issue of an FPU operation to its result, where that is more than one. The FPU takes its next
/// instruction a cycle before then.
inline unsigned fpu_latency(const Instruction& i) {
    switch (i.timing) {
    case TimingClass::FpAdd:
    case TimingClass::FpMultiply:
    case TimingClass::FpConvert: return 2;
    case TimingClass::FpMultiplyAccumulate:
    case TimingClass::FpFusedMultiplyAccumulate: return 4;
    case TimingClass::FpDivide:
    case TimingClass::FpSqrt: return 15;
    default: return 0;
    }
}

/// A multiply-accumulate needs its addend only later.
inline bool needs_at_issue(const Instruction& i, Reg single) {
    return ((i.fp_reads & ~fp_addend(i)) >> single & 1U) != 0;
}

} // namespace everycycle::sim::cortex_m::m3_m4
