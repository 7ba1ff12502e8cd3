#pragma once

#include "cortex_m/registers.hpp"
#include "unmodelled/rehearsal.hpp"

namespace everycycle::sim::cortex_m {

/// Executes an instruction that computes in core registers, and describes it as a step. A write to the PC leaves the
/// target in r[15]. No wait rests on DSP or FP arithmetic, so those give zero.
Rehearsal::Step compute(const Instruction& instruction, Registers& regs);

/// Whether it takes effect. For CBZ and CBNZ: whether they branch.
constexpr bool passes_condition(const Instruction& instruction, const Registers& regs) {
    const bool tests_register = instruction.op == Op::Cbz || instruction.op == Op::Cbnz;
    return tests_register ? (regs.r[instruction.n] == 0) == (instruction.op == Op::Cbz)
                          : regs.holds(instruction.condition);
}

constexpr bool is_computed_exactly(const Instruction& instruction) {
    using enum TimingClass;
    const Op op = instruction.op;
    return instruction.timing != Saturate && instruction.timing != Simd && instruction.timing != DspMultiply &&
           op != Op::Sxtb16 && op != Op::Uxtb16 && op != Op::Pkhbt && op != Op::Pkhtb && op != Op::Umaal;
}

} // namespace everycycle::sim::cortex_m
