#pragma once

#include "cortex_m/registers.hpp"
#include "unmodelled/rehearsal.hpp"

namespace everycycle::sim::cortex_m {

/// Executes an instruction that computes in core registers, and describes it as a step. A write to the PC leaves the
/// target in r[15]. No wait rests on DSP or FP arithmetic, so those give zero.
Rehearsal::Step compute(const Instruction& instruction, Registers& regs);

constexpr bool is_computed_exactly(const Instruction& instruction) {
    using enum TimingClass;
    const Op op = instruction.op;
    return instruction.timing != Saturate && instruction.timing != Simd && instruction.timing != DspMultiply &&
           op != Op::Sxtb16 && op != Op::Uxtb16 && op != Op::Pkhbt && op != Op::Pkhtb && op != Op::Umaal;
}

} // namespace everycycle::sim::cortex_m
