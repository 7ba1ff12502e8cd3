#include "cortex_m/native/emitter.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

using asmjit::Operand;

bool is_shifted(const Instruction& i) { return i.m != no_reg && (i.amount != 0 || i.shift == Shift::Rrx); }

/// Shifts Rm into `out`.
void shift_into(Emitter& e, const x86::Gpd& out) {
    const Instruction& i = e.step().instruction;
    if (i.shift == Shift::Ror) {
        e.a.emit(x86::Inst::kIdRorx, out, e.value(i.m), asmjit::imm(i.amount));
    } else if (i.shift == Shift::Rrx) {
        e.move(out, e.value(i.m));
        e.flags.load_carry(false);
        e.a.rcr(out, 1);
    } else if (i.shift == Shift::Lsr && i.amount == 32) {
        e.a.mov(out, 0);
    } else {
        constexpr std::array shifts{x86::Inst::kIdShl, x86::Inst::kIdShr, x86::Inst::kIdSar};
        e.move(out, e.value(i.m));
        e.a.emit(shifts[static_cast<unsigned>(i.shift)], out, asmjit::imm(std::min<unsigned>(i.amount, 31)));
    }
}

Operand second_operand(Emitter& e) {
    const Instruction& i = e.step().instruction;
    return i.m == no_reg ? Operand{imm32(i.imm)} : emit_shifted(e);
}

/// The second operand as a recipe can name it.
FlagOperand for_recipe(Emitter& e, const Operand& second) {
    const Instruction& i = e.step().instruction;
    return i.m == no_reg ? FlagOperand::constant(i.imm) : is_shifted(i) ? e.flags.keep(second) : FlagOperand::reg(i.m);
}

void define_shifter_carry(Emitter& e) {
    const Instruction& i = e.step().instruction;
    if (i.rotated_immediate) {
        e.flags.define(flag_bit(Flag::C), FlagRecipe::bit(FlagOperand::constant(i.imm), 31));
    } else if (is_shifted(i)) {
        const unsigned last_out = i.shift == Shift::Rrx ? 0U : i.shift == Shift::Lsl ? 32U - i.amount : i.amount - 1U;
        e.flags.define(flag_bit(Flag::C), FlagRecipe::bit(FlagOperand::reg(i.m), last_out));
    }
}

/// Writes the result, which also gives N and Z where the instruction sets flags.
void write_with_nz(Emitter& e, const Operand& result) {
    const Instruction& i = e.step().instruction;
    FlagOperand source = FlagOperand::reg(i.d);
    if (i.sets_flags && (i.d == no_reg || i.d == sp_reg) && e.flags.live(Flag::Nz)) {
        source = e.flags.keep(result);
    }
    if (i.d != no_reg) {
        e.write(i.d, result);
    }
    e.flags.define(i.sets_flags ? flag_bit(Flag::Nz) : 0, FlagRecipe::of_value(source));
}

/// d = left op right, without needless moves.
x86::Gpd emit_binary(Emitter& e, asmjit::InstId operation, Operand left, Operand right) {
    const Instruction& i = e.step().instruction;
    const auto is_destination = [&](const Operand& operand) { return i.d < pc_reg && operand == e.value(i.d); };
    if (operation != x86::Inst::kIdSub && (is_destination(right) || left.isImm())) {
        std::swap(left, right);
    }
    const x86::Gpd out = e.result(i.d, is_destination(right) && !is_destination(left) ? reg_bit(i.d) : 0);
    const bool adds = operation == x86::Inst::kIdAdd;
    if (left.isReg() && left != out && right.isImm() && (adds || operation == x86::Inst::kIdSub)) {
        const auto addend = right.as<asmjit::Imm>().valueAs<std::uint32_t>();
        e.a.lea(out, x86::ptr(left.as<x86::Gpd>().r64(), static_cast<std::int32_t>(adds ? addend : 0U - addend)));
    } else if (left.isReg() && left != out && right.isReg() && adds) {
        e.a.lea(out, x86::ptr(left.as<x86::Gpd>().r64(), right.as<x86::Gpd>().r64()));
    } else {
        e.move(out, left);
        e.a.emit(operation, out, right);
    }
    return out;
}

Operand inverted(Emitter& e, const Operand& operand) {
    if (operand.isImm()) {
        return imm32(~operand.as<asmjit::Imm>().valueAs<std::uint32_t>());
    }
    e.move(x86::ecx, operand);
    e.a.not_(x86::ecx);
    return x86::ecx;
}

void emit_move(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const bool in_place = is_shifted(i) && i.shift != Shift::Rrx && i.op == Op::Mov;
    Operand result = in_place ? Operand{} : second_operand(e);
    if (i.sets_flags) {
        e.flags.define(flag_bit(Flag::Nz), {});
        define_shifter_carry(e);
    }
    if (in_place) {
        result = e.result(i.d);
        shift_into(e, result.as<x86::Gpd>());
    }
    write_with_nz(e, i.op == Op::Mvn ? inverted(e, result) : result);
}

void emit_logical(Emitter& e) {
    const Instruction& i = e.step().instruction;
    Operand second = second_operand(e);
    if (i.sets_flags) {
        e.flags.define(flag_bit(Flag::Nz), {});
        define_shifter_carry(e);
    }
    if (i.op == Op::And && i.d == no_reg) {
        return e.flags.define(flag_bit(Flag::Nz),
                              {FlagRecipe::Kind::And, FlagOperand::reg(i.n), for_recipe(e, second)});
    }
    if (i.op == Op::Bic || i.op == Op::Orn) {
        second = inverted(e, second);
    }
    const asmjit::InstId operation = i.op == Op::Eor                      ? x86::Inst::kIdXor
                                     : i.op == Op::And || i.op == Op::Bic ? x86::Inst::kIdAnd
                                                                          : x86::Inst::kIdOr;
    write_with_nz(e, emit_binary(e, operation, e.value(i.n), second));
}

void emit_scaled_add(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const x86::Mem sum = x86::ptr(e.read(i.n, x86::eax).r64(), e.read(i.m, x86::ecx).r64(), i.amount);
    const x86::Gpd out = e.result(i.d);
    e.a.lea(out, sum);
    e.write(i.d, out);
}

void emit_arithmetic(Emitter& e) {
    using Recipe = FlagRecipe::Kind;
    const Instruction& i = e.step().instruction;
    const bool flags_needed = i.sets_flags && e.step().live_after != 0;
    if (i.op == Op::Add && !i.sets_flags && is_shifted(i) && i.shift == Shift::Lsl && i.amount <= 3) {
        return emit_scaled_add(e);
    }
    Operand left = e.value(i.n);
    Operand right = second_operand(e);
    FlagRecipe recipe{i.op == Op::Add ? Recipe::Add : Recipe::Sub, FlagOperand::reg(i.n),
                      flags_needed ? for_recipe(e, right) : FlagOperand{}};
    if (i.op == Op::Rsb) {
        std::swap(left, right);
        std::swap(recipe.a, recipe.b);
    } else if (i.op == Op::Add && recipe.b == FlagOperand::reg(i.d)) {
        std::swap(recipe.a, recipe.b);
    }
    // The result can stand in for the operand that it overwrites, unless it is SP and loses bits.
    const bool from_result = i.d != no_reg && i.d != sp_reg && recipe.b != FlagOperand::reg(i.d);
    const FlagSet written = i.sets_flags ? all_flags : 0;
    e.flags.define(written, from_result ? FlagRecipe{} : recipe);
    if (i.d != no_reg) {
        e.write(i.d, emit_binary(e, i.op == Op::Add ? x86::Inst::kIdAdd : x86::Inst::kIdSub, left, right));
    }
    if (from_result) {
        e.flags.define(written, {i.op == Op::Add ? Recipe::Sum : Recipe::Difference, FlagOperand::reg(i.d), recipe.b});
    }
}

/// The carry and overflow of these are written out at once: a recipe would need three operands.
void emit_with_carry(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const Registers& regs = e.runtime.registers();
    const bool subtracts = i.op == Op::Sbc;
    const Operand second = second_operand(e);
    e.move(x86::eax, e.value(i.n));
    e.flags.load_carry(subtracts);
    e.a.emit(subtracts ? x86::Inst::kIdSbb : x86::Inst::kIdAdc, x86::eax, second);
    if (i.sets_flags && e.flags.live(Flag::C)) {
        e.a.set(subtracts ? x86::CondCode::kNC : x86::CondCode::kC, e.runtime.at(regs.c));
    }
    if (i.sets_flags && e.flags.live(Flag::V)) {
        e.a.seto(e.runtime.at(regs.v));
    }
    e.flags.define(flags_written(i), {});
    write_with_nz(e, x86::eax);
}

/// Shifts in 64 bits, so that amounts of 32 and more need no special case, and the carry can ride along.
void emit_shift_by_register(Emitter& e) {
    const Instruction& i = e.step().instruction;
    x86::Assembler& a = e.a;
    const x86::Mem carry = e.runtime.at(e.runtime.registers().c);
    const bool with_carry = i.sets_flags && e.flags.live(Flag::C);
    e.flags.store(with_carry ? flag_bit(Flag::C) : 0);
    a.movzx(x86::ecx, e.read(i.m, x86::ecx).r8());
    e.move(x86::eax, e.value(i.n));
    if (i.shift == Shift::Ror) {
        a.ror(x86::eax, x86::cl);
        if (with_carry) {
            const asmjit::Label unchanged = a.newLabel();
            a.test(x86::ecx, x86::ecx);
            a.short_().jz(unchanged);
            a.test(x86::eax, x86::eax);
            a.sets(carry);
            a.bind(unchanged);
        }
    } else {
        const bool left = i.shift == Shift::Lsl;
        a.mov(x86::edx, 63);
        a.cmp(x86::ecx, x86::edx);
        a.cmova(x86::ecx, x86::edx);
        if (i.shift == Shift::Asr) {
            a.movsxd(x86::rax, x86::eax);
        }
        if (with_carry) {
            a.movzx(x86::edx, carry);
            a.shl(left ? x86::rdx : x86::rax, left ? 32 : 1);
            a.or_(x86::rax, x86::rdx);
        }
        a.emit(left                    ? x86::Inst::kIdShlx
               : i.shift == Shift::Lsr ? x86::Inst::kIdShrx
                                       : x86::Inst::kIdSarx,
               x86::rax, x86::rax, x86::rcx);
        if (with_carry) {
            left ? a.bt(x86::rax, 32) : a.shr(x86::rax, 1);
            a.setc(carry);
        }
    }
    e.flags.define(flags_written(i), {});
    write_with_nz(e, x86::eax);
}

} // namespace

Operand emit_shifted(Emitter& e) {
    const Instruction& i = e.step().instruction;
    if (!is_shifted(i)) {
        return e.value(i.m);
    }
    shift_into(e, x86::ecx);
    return x86::ecx;
}

void emit_data_processing(Emitter& e) {
    switch (e.step().instruction.op) {
    case Op::Mov:
    case Op::Mvn: return emit_move(e);
    case Op::Add:
    case Op::Sub:
    case Op::Rsb: return emit_arithmetic(e);
    case Op::Adc:
    case Op::Sbc: return emit_with_carry(e);
    case Op::ShiftByRegister: return emit_shift_by_register(e);
    default: return emit_logical(e);
    }
}

} // namespace everycycle::sim::cortex_m::native
