#include "cortex_m/native/emitter.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

void set_q_unless_equal(Emitter& e) {
    e.a.setne(x86::dl);
    e.a.or_(e.runtime.at(e.runtime.registers().q), x86::dl);
}

/// Adds or subtracts in `value`, and on overflow puts in the nearer limit and sets Q.
void emit_saturated(Emitter& e, asmjit::InstId operation, const x86::Gpd& value, const asmjit::Operand& other) {
    const asmjit::Label done = e.a.newLabel();
    e.a.emit(operation, value, other);
    e.a.jo(e.later([&e, value, done] {
        e.a.sar(value, 31);
        e.a.btc(value, 31);
        e.a.mov(e.runtime.at(e.runtime.registers().q), 1);
        e.a.jmp(done);
    }));
    e.a.bind(done);
}

void emit_saturating_sum(Emitter& e) {
    const Instruction& i = e.step().instruction;
    e.move(x86::ecx, e.value(i.n));
    if (i.op == Op::Qdadd || i.op == Op::Qdsub) {
        emit_saturated(e, x86::Inst::kIdAdd, x86::ecx, x86::ecx);
    }
    e.move(x86::eax, e.value(i.m));
    emit_saturated(e, i.op == Op::Qadd || i.op == Op::Qdadd ? x86::Inst::kIdAdd : x86::Inst::kIdSub, x86::eax,
                   x86::ecx);
}

void emit_clamp(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const bool is_signed = i.op == Op::Ssat || i.op == Op::Ssat16;
    const std::uint32_t highest = (1U << (is_signed ? i.imm - 1 : i.imm)) - 1;
    const std::uint32_t lowest = is_signed ? ~highest : 0;
    e.move(x86::ecx, emit_shifted(e));
    if (i.op == Op::Ssat || i.op == Op::Usat) {
        e.a.mov(x86::eax, imm32(highest));
        e.a.mov(x86::edx, imm32(lowest));
        e.a.cmp(x86::ecx, x86::eax);
        e.a.cmovl(x86::eax, x86::ecx);
        e.a.cmp(x86::ecx, x86::edx);
        e.a.cmovl(x86::eax, x86::edx);
    } else {
        e.a.vmovd(x86::xmm0, x86::ecx);
        e.a.vpminsw(x86::xmm0, x86::xmm0, e.runtime.constant(highest * 0x10001U));
        e.a.vpmaxsw(x86::xmm0, x86::xmm0, e.runtime.constant((lowest & 0xFFFFU) * 0x10001U));
        e.a.vmovd(x86::eax, x86::xmm0);
    }
    e.a.cmp(x86::eax, x86::ecx);
    set_q_unless_equal(e);
}

} // namespace

void emit_saturating(Emitter& e) {
    const Instruction& i = e.step().instruction;
    i.op >= Op::Qadd ? emit_saturating_sum(e) : emit_clamp(e);
    e.write(i.d, x86::eax);
}

} // namespace everycycle::sim::cortex_m::native
