#include "cortex_m/native/emitter.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

void load_signed(Emitter& e, const x86::Gpq& out, Reg reg) { e.a.emit(x86::Inst::kIdMovsxd, out, e.value(reg)); }

void load_half(Emitter& e, const x86::Gpq& out, Reg reg, bool top) {
    if (top) {
        load_signed(e, out, reg);
        e.a.sar(out, 16);
    } else {
        e.a.movsx(out, e.read(reg, out.r32()).r16());
    }
}

void multiply_halves(Emitter& e, const x86::Gpq& out, bool top_of_n, bool top_of_m) {
    const Instruction& i = e.step().instruction;
    load_half(e, out, i.n, top_of_n);
    load_half(e, x86::rdx, i.m, top_of_m);
    e.a.imul(out, x86::rdx);
}

void emit_paired_product(Emitter& e) {
    const Instruction& i = e.step().instruction;
    e.a.emit(x86::Inst::kIdVmovd, x86::xmm0, e.value(i.n));
    e.a.emit(x86::Inst::kIdVmovd, x86::xmm1, e.value(i.m));
    e.a.vpmaddwd(x86::xmm0, x86::xmm0, x86::xmm1);
    e.a.vmovd(x86::eax, x86::xmm0);
}

/// Leaves in rax the exact product, or sum of products. Where the result is one word, eax will do.
void emit_product(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const bool m_bit = (i.imm & 1U) != 0;
    switch (i.op) {
    case Op::Smlaxy:
    case Op::Smlalxy: return multiply_halves(e, x86::rax, (i.imm & 2U) != 0, m_bit);
    case Op::Smlad:
    case Op::Smlald:
    case Op::Smlsd:
    case Op::Smlsld:
        if (i.op == Op::Smlad && !m_bit) {
            return emit_paired_product(e);
        }
        multiply_halves(e, x86::rax, false, m_bit);
        multiply_halves(e, x86::rcx, true, !m_bit);
        e.a.emit(i.op == Op::Smlad || i.op == Op::Smlald ? x86::Inst::kIdAdd : x86::Inst::kIdSub, x86::rax, x86::rcx);
        return;
    case Op::Smlaw:
        load_signed(e, x86::rax, i.n);
        load_half(e, x86::rcx, i.m, m_bit);
        e.a.imul(x86::rax, x86::rcx);
        e.a.sar(x86::rax, 16);
        return;
    case Op::Umull:
    case Op::Umlal:
    case Op::Umaal:
        e.move(x86::eax, e.value(i.n));
        e.a.imul(x86::rax, e.read(i.m, x86::ecx).r64());
        return;
    default:
        load_signed(e, x86::rax, i.n);
        load_signed(e, x86::rcx, i.m);
        e.a.imul(x86::rax, x86::rcx);
    }
}

void emit_word_multiply(Emitter& e) {
    const Instruction& i = e.step().instruction;
    e.flags.define(flags_written(i), {});
    const bool swapped = i.m == i.d;
    const x86::Gpd out = i.a == no_reg ? e.result(i.d) : x86::ecx;
    e.move(out, e.value(swapped ? i.m : i.n));
    e.a.emit(x86::Inst::kIdImul, out, e.value(swapped ? i.n : i.m));
    if (i.a == no_reg) {
        e.write(i.d, out);
    } else {
        const x86::Gpd sum = e.result(i.d);
        e.move(sum, e.value(i.a));
        e.a.emit(i.op == Op::Mls ? x86::Inst::kIdSub : x86::Inst::kIdAdd, sum, out);
        e.write(i.d, sum);
    }
    e.flags.define(flags_written(i), FlagRecipe::of_value(FlagOperand::reg(i.d)));
}

/// The accumulating multiplies that set Q when the sum does not fit a word.
void emit_checked_sum(Emitter& e) {
    const Instruction& i = e.step().instruction;
    if (i.a != no_reg || i.op == Op::Smlad) {
        const asmjit::Operand addend = i.a != no_reg ? e.value(i.a) : asmjit::Operand{asmjit::imm(0)};
        const x86::Mem q = e.runtime.at(e.runtime.registers().q);
        const asmjit::Label done = e.a.newLabel();
        if (i.op == Op::Smlad) {
            // Its two products can add up to 2^31, which only a negative addend brings back. eax holds that as -2^31.
            e.a.cmp(x86::eax, 1);
            e.a.jo(e.later([&e, addend, q, done] {
                e.a.emit(x86::Inst::kIdAdd, x86::eax, addend);
                e.a.jo(done);
                e.a.mov(q, 1);
                e.a.jmp(done);
            }));
        }
        e.a.emit(x86::Inst::kIdAdd, x86::eax, addend);
        e.a.jo(e.later([&e, q, done] {
            e.a.mov(q, 1);
            e.a.jmp(done);
        }));
        e.a.bind(done);
    }
    e.write(i.d, x86::eax);
}

void emit_upper_word(Emitter& e) {
    const Instruction& i = e.step().instruction;
    if (i.op == Op::Smmls) {
        e.a.neg(x86::rax);
    }
    if ((i.imm & 1U) != 0) {
        e.a.sub(x86::rax, imm32(0x80000000U)); // as a signed operand that is negative, so this adds a half
    }
    e.a.shr(x86::rax, 32);
    if (i.a != no_reg) {
        e.a.emit(x86::Inst::kIdAdd, x86::eax, e.value(i.a));
    }
    e.write(i.d, x86::eax);
}

void emit_long_result(Emitter& e) {
    const Instruction& i = e.step().instruction;
    if (i.op != Op::Umull && i.op != Op::Smull) {
        e.a.add(x86::rax, e.read(i.d, x86::ecx).r64());
        e.move(x86::ecx, e.value(i.a));
        if (i.op != Op::Umaal) {
            e.a.shl(x86::rcx, 32);
        }
        e.a.add(x86::rax, x86::rcx);
    }
    e.write(i.d, x86::eax);
    e.a.shr(x86::rax, 32);
    e.write(i.a, x86::eax);
}

} // namespace

void emit_multiply(Emitter& e) {
    const Op op = e.step().instruction.op;
    if (op == Op::Mul || op == Op::Mls) {
        return emit_word_multiply(e);
    }
    emit_product(e);
    if (op >= Op::Umull) {
        emit_long_result(e);
    } else if (op >= Op::Smmla) {
        emit_upper_word(e);
    } else {
        emit_checked_sum(e);
    }
}

void emit_divide(Emitter& e) {
    const Instruction& i = e.step().instruction;
    x86::Assembler& a = e.a;
    const bool is_signed = i.op == Op::Sdiv;
    const asmjit::Label done = a.newLabel();
    e.move(x86::ecx, e.value(i.m));
    e.move(x86::eax, e.value(i.n));
    // The host would trap on 0, and may on -1. For both, multiplying gives the guest's result.
    a.lea(x86::edx, x86::ptr(x86::rcx, is_signed ? 1 : 0));
    a.cmp(x86::edx, is_signed ? 2 : 1);
    a.jb(e.later([&a, done] {
        a.imul(x86::eax, x86::ecx);
        a.jmp(done);
    }));
    if (is_signed) {
        a.cdq(x86::edx, x86::eax);
        a.idiv(x86::edx, x86::eax, x86::ecx);
    } else {
        a.xor_(x86::edx, x86::edx);
        a.div(x86::edx, x86::eax, x86::ecx);
    }
    a.bind(done);
    e.write(i.d, x86::eax);
}

} // namespace everycycle::sim::cortex_m::native
