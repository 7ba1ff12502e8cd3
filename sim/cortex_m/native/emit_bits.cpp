#include "cortex_m/native/emitter.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

std::uint32_t low_bits(unsigned count) { return static_cast<std::uint32_t>((std::uint64_t{1} << count) - 1); }

void emit_insert(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const std::uint32_t field = i.op == Op::Movt ? 0xFFFF0000U : low_bits(i.imm) << i.amount;
    if (i.n != no_reg) {
        e.a.emit(x86::Inst::kIdRorx, x86::ecx, e.value(i.n), asmjit::imm((32 - i.amount) % 32));
        e.a.and_(x86::ecx, imm32(field));
    }
    const x86::Gpd out = e.result(i.d);
    e.move(out, e.value(i.d));
    e.a.and_(out, imm32(~field));
    if (i.op == Op::Movt) {
        e.a.or_(out, imm32(i.imm << 16U));
    } else if (i.n != no_reg) {
        e.a.or_(out, x86::ecx);
    }
    e.write(i.d, out);
}

void emit_extract(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const x86::Gpd out = e.result(i.d);
    if (i.op == Op::Ubfx) {
        e.a.emit(x86::Inst::kIdRorx, out, e.value(i.n), asmjit::imm(i.amount));
        e.a.and_(out, imm32(low_bits(i.imm)));
    } else {
        e.a.emit(x86::Inst::kIdRorx, out, e.value(i.n), asmjit::imm((i.amount + i.imm) % 32));
        e.a.sar(out, 32 - i.imm);
    }
    e.write(i.d, out);
}

void emit_extend(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const x86::Gpd source = i.amount == 0 ? e.read(i.m, x86::ecx) : emit_shifted(e).as<x86::Gpd>();
    const x86::Gpd out = e.result(i.d, reg_bit(i.n));
    const bool byte = i.op == Op::Sxtb || i.op == Op::Uxtb;
    e.a.emit(i.op == Op::Sxtb || i.op == Op::Sxth ? x86::Inst::kIdMovsx : x86::Inst::kIdMovzx, out,
             byte ? x86::Gp{source.r8()} : x86::Gp{source.r16()});
    if (i.n != no_reg) {
        e.a.emit(x86::Inst::kIdAdd, out, e.value(i.n));
    }
    e.write(i.d, out);
}

void emit_reverse(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const x86::Gpd out = e.result(i.d);
    e.move(out, e.value(i.m));
    e.a.bswap(out);
    if (i.op == Op::Rev16) {
        e.a.rorx(out, out, 16);
    } else if (i.op == Op::Revsh) {
        e.a.sar(out, 16);
    } else if (i.op == Op::Rbit) {
        for (const auto& [distance, lower] : {std::pair{4, 0x0F0F0F0F}, {2, 0x33333333}, {1, 0x55555555}}) {
            e.a.rorx(x86::ecx, out, distance);
            e.a.and_(x86::ecx, lower);
            e.a.and_(out, lower);
            e.a.shl(out, distance);
            e.a.or_(out, x86::ecx);
        }
    }
    e.write(i.d, out);
}

void emit_pack(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const std::uint32_t from_n = i.op == Op::Pkhbt ? 0x0000FFFFU : 0xFFFF0000U;
    e.move(x86::ecx, emit_shifted(e));
    e.a.and_(x86::ecx, imm32(~from_n));
    const x86::Gpd out = e.result(i.d);
    e.move(out, e.value(i.n));
    e.a.and_(out, imm32(from_n));
    e.a.or_(out, x86::ecx);
    e.write(i.d, out);
}

} // namespace

void emit_bit_operation(Emitter& e) {
    const Instruction& i = e.step().instruction;
    switch (i.op) {
    case Op::Movt:
    case Op::Bfi: return emit_insert(e);
    case Op::Sbfx:
    case Op::Ubfx: return emit_extract(e);
    case Op::Sxtb:
    case Op::Sxth:
    case Op::Uxtb:
    case Op::Uxth: return emit_extend(e);
    case Op::Pkhbt:
    case Op::Pkhtb: return emit_pack(e);
    case Op::Clz: {
        const x86::Gpd out = e.result(i.d);
        e.a.emit(x86::Inst::kIdLzcnt, out, e.value(i.m));
        return e.write(i.d, out);
    }
    default: return emit_reverse(e);
    }
}

} // namespace everycycle::sim::cortex_m::native
