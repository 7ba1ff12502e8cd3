#include "cortex_m/encoding.hpp"
#include "cortex_m/native/emitter.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

void load_lanes(Emitter& e, const x86::Xmm& lanes, const asmjit::Operand& word) {
    e.a.emit(x86::Inst::kIdVmovd, lanes, word);
}

void write_lanes(Emitter& e, const x86::Xmm& lanes) {
    e.a.vmovd(x86::eax, lanes);
    e.write(e.step().instruction.d, x86::eax);
}

/// The host's instructions for adding or subtracting in lanes of one width.
struct LaneInstructions {
    asmjit::InstId wrapping, signed_saturating, unsigned_saturating;
};

LaneInstructions lane_instructions(bool bytes, bool adds) {
    namespace I = x86::Inst;
    if (bytes) {
        return adds ? LaneInstructions{I::kIdVpaddb, I::kIdVpaddsb, I::kIdVpaddusb}
                    : LaneInstructions{I::kIdVpsubb, I::kIdVpsubsb, I::kIdVpsubusb};
    }
    return adds ? LaneInstructions{I::kIdVpaddw, I::kIdVpaddsw, I::kIdVpaddusw}
                : LaneInstructions{I::kIdVpsubw, I::kIdVpsubsw, I::kIdVpsubusw};
}

/// Works in lanes of twice the width, which keep the bit that halving shifts in.
void emit_halving(Emitter& e, const ParallelForm& form, bool bytes, bool adds, const x86::Xmm& out,
                  const x86::Xmm& scratch) {
    namespace I = x86::Inst;
    const asmjit::InstId widen =
        form.is_unsigned ? (bytes ? I::kIdVpmovzxbw : I::kIdVpmovzxwd) : (bytes ? I::kIdVpmovsxbw : I::kIdVpmovsxwd);
    const asmjit::InstId combine = bytes ? (adds ? I::kIdVpaddw : I::kIdVpsubw) : (adds ? I::kIdVpaddd : I::kIdVpsubd);
    const asmjit::InstId narrow = form.is_unsigned && adds ? (bytes ? I::kIdVpackuswb : I::kIdVpackusdw)
                                                           : (bytes ? I::kIdVpacksswb : I::kIdVpackssdw);
    e.a.emit(widen, out, x86::xmm0);
    e.a.emit(widen, scratch, x86::xmm1);
    e.a.emit(combine, out, out, scratch);
    e.a.emit(bytes ? I::kIdVpsraw : I::kIdVpsrad, out, out, asmjit::imm(1));
    e.a.emit(narrow, out, out, out);
}

/// xmm0 with xmm1, all lanes alike. A wrapping operation also fills each lane of `ge` with its GE flag.
void emit_lanes(Emitter& e, const ParallelForm& form, bool bytes, bool adds, const x86::Xmm& out, const x86::Xmm& ge) {
    const LaneInstructions host = lane_instructions(bytes, adds);
    const asmjit::InstId saturating = form.is_unsigned ? host.unsigned_saturating : host.signed_saturating;
    if (form.result == ParallelForm::Result::Halving) {
        return emit_halving(e, form, bytes, adds, out, ge);
    }
    e.a.emit(form.result == ParallelForm::Result::Wrapping ? host.wrapping : saturating, out, x86::xmm0, x86::xmm1);
    if (form.result == ParallelForm::Result::Wrapping) {
        const x86::Mem ones = e.runtime.constant(0xFFFFFFFFU);
        e.a.emit(saturating, ge, x86::xmm0, x86::xmm1);
        if (!form.is_unsigned) {
            e.a.emit(bytes ? x86::Inst::kIdVpcmpgtb : x86::Inst::kIdVpcmpgtw, ge, ge, ones);
        } else {
            e.a.emit(bytes ? x86::Inst::kIdVpcmpeqb : x86::Inst::kIdVpcmpeqw, ge, ge, out);
            if (adds) {
                e.a.vpxor(ge, ge, ones);
            }
        }
    }
}

void emit_parallel(Emitter& e) {
    using Lanes = ParallelForm::Lanes;
    const Instruction& i = e.step().instruction;
    const ParallelForm form = parallel_form(i.imm);
    const bool bytes = form.lanes == Lanes::Add8 || form.lanes == Lanes::Sub8;
    const bool lowest_adds =
        form.lanes == Lanes::Add8 || form.lanes == Lanes::Add16 || form.lanes == Lanes::SubtractAdd;
    const bool exchanges = form.lanes == Lanes::AddSubtract || form.lanes == Lanes::SubtractAdd;
    load_lanes(e, x86::xmm0, e.value(i.n));
    load_lanes(e, x86::xmm1, e.value(i.m));
    if (exchanges) {
        e.a.vpshuflw(x86::xmm1, x86::xmm1, 0b01);
    }
    emit_lanes(e, form, bytes, lowest_adds, x86::xmm2, x86::xmm3);
    if (exchanges) {
        emit_lanes(e, form, bytes, !lowest_adds, x86::xmm4, x86::xmm5);
        e.a.vpblendw(x86::xmm2, x86::xmm2, x86::xmm4, 0b10);
        e.a.vpblendw(x86::xmm3, x86::xmm3, x86::xmm5, 0b10);
    }
    if (form.result == ParallelForm::Result::Wrapping) {
        e.a.vpmovmskb(x86::eax, x86::xmm3);
        e.a.and_(x86::eax, 0xF);
        e.a.mov(e.runtime.at(e.runtime.registers().ge), x86::al);
    }
    write_lanes(e, x86::xmm2);
}

void emit_select_bytes(Emitter& e) {
    const Instruction& i = e.step().instruction;
    e.a.movzx(x86::ecx, e.runtime.at(e.runtime.registers().ge));
    e.a.imul(x86::ecx, x86::ecx, 0x00204081); // puts bit n at bit 8n
    e.a.and_(x86::ecx, 0x01010101);
    e.a.imul(x86::ecx, x86::ecx, 0xFF);
    e.a.emit(x86::Inst::kIdAndn, x86::eax, x86::ecx, e.value(i.m));
    e.a.emit(x86::Inst::kIdAnd, x86::ecx, e.value(i.n));
    e.a.or_(x86::eax, x86::ecx);
    e.write(i.d, x86::eax);
}

void emit_extend_pair(Emitter& e) {
    const Instruction& i = e.step().instruction;
    load_lanes(e, x86::xmm0, emit_shifted(e));
    e.a.vpsllw(x86::xmm0, x86::xmm0, 8);
    e.a.emit(i.op == Op::Sxtb16 ? x86::Inst::kIdVpsraw : x86::Inst::kIdVpsrlw, x86::xmm0, x86::xmm0, asmjit::imm(8));
    if (i.n != no_reg) {
        load_lanes(e, x86::xmm1, e.value(i.n));
        e.a.vpaddw(x86::xmm0, x86::xmm0, x86::xmm1);
    }
    write_lanes(e, x86::xmm0);
}

void emit_absolute_differences(Emitter& e) {
    const Instruction& i = e.step().instruction;
    load_lanes(e, x86::xmm0, e.value(i.n));
    load_lanes(e, x86::xmm1, e.value(i.m));
    e.a.vpsadbw(x86::xmm0, x86::xmm0, x86::xmm1);
    e.a.vmovd(x86::eax, x86::xmm0);
    if (i.a != no_reg) {
        e.a.emit(x86::Inst::kIdAdd, x86::eax, e.value(i.a));
    }
    e.write(i.d, x86::eax);
}

} // namespace

void emit_packed(Emitter& e) {
    switch (e.step().instruction.op) {
    case Op::Parallel: return emit_parallel(e);
    case Op::Sel: return emit_select_bytes(e);
    case Op::Usada8: return emit_absolute_differences(e);
    default: return emit_extend_pair(e);
    }
}

} // namespace everycycle::sim::cortex_m::native
