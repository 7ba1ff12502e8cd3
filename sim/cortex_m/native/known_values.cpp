#include "cortex_m/native/known_values.hpp"

namespace everycycle::sim::cortex_m::native {

KnownValues::KnownValues(const Registers& registers) {
    for (Reg reg = 0; reg < pc_reg; ++reg) {
        values_[reg] = fresh(registers.r[reg]);
    }
}

KnownValues::Value KnownValues::of(const Instruction& instruction, Reg reg) const {
    return reg == no_reg ? Value::constant(0) : reg == pc_reg ? Value::constant(instruction.address + 4) : values_[reg];
}

KnownValues::Value KnownValues::sum(const Value& left, const Value& right, unsigned shift) {
    if (right.is_certain()) {
        return left.plus(right.offset << shift);
    }
    if (left.is_certain() && shift == 0) {
        return right.plus(left.offset);
    }
    const auto [known, is_new] = sums_.try_emplace({left.origin, right.origin, shift}, next_origin_);
    next_origin_ += is_new ? 1 : 0;
    // An unknown index seldom takes a pointer out of its memory.
    return {known->second, left.offset + (right.offset << shift), left.plus(right.sample.value_or(0) << shift).sample};
}

KnownValues::Value KnownValues::address_of(const Instruction& i) {
    return sum(of(i, i.n), of(i, i.m), i.amount).plus(i.imm);
}

KnownValues::Value KnownValues::result_of(const Instruction& i) {
    const bool immediate = i.m == no_reg;
    const bool shifts_left = i.shift == Shift::Lsl;
    if (i.op == Op::Movt && of(i, i.d).is_certain()) {
        return Value::constant((of(i, i.d).offset & 0xFFFFU) | i.imm << 16U);
    }
    if ((i.op == Op::Mov || i.op == Op::Add) && shifts_left) {
        return sum(of(i, i.n), immediate ? Value::constant(i.imm) : of(i, i.m), i.amount);
    }
    return i.op == Op::Sub && immediate ? of(i, i.n).plus(0U - i.imm) : fresh();
}

void KnownValues::execute(const Instruction& i, std::optional<Value> loaded) {
    const Value result = loaded ? *loaded : result_of(i);
    const Value base = of(i, i.n);
    const Value stack = values_[sp_reg];
    forget(i.writes);
    if ((i.writes & reg_bit(i.d)) != 0) {
        values_[i.d] = result;
    }
    if (i.writeback) {
        values_[i.n] = base.plus(static_cast<std::uint32_t>(i.writeback_offset));
    }
    if (i.flow == Flow::Call) {
        values_[lr_reg] = Value::constant(i.end() + 1);
    }
    // SP drops its two lowest bits, so only a move by whole words can be followed.
    Value& sp = values_[sp_reg];
    if (sp.origin != stack.origin || (sp.offset - stack.offset) % 4 != 0) {
        sp = fresh(sp.sample.value_or(*stack.sample) & ~3U);
    }
}

void KnownValues::forget(RegSet registers) {
    for (; registers != 0; registers &= registers - 1) {
        values_[std::countr_zero(registers)] = fresh();
    }
}

} // namespace everycycle::sim::cortex_m::native
