#include "cortex_m/native/flags.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m::native {

namespace {

using Recipe = FlagRecipe::Kind;

/// After a subtraction the host holds a borrow, which is the opposite of the guest's carry.
bool borrows(const FlagRecipe& recipe) { return recipe.kind == Recipe::Sub || recipe.kind == Recipe::Difference; }

} // namespace

asmjit::Operand Flags::operand(FlagOperand operand) const {
    switch (operand.kind) {
    case FlagOperand::Kind::Constant: return asmjit::imm(static_cast<std::int32_t>(operand.value));
    case FlagOperand::Kind::Register: return runtime_.home(registers_, static_cast<Reg>(operand.value));
    default: return runtime_.at(runtime_.context().flag_slots[operand.value]);
    }
}

/// Runs CMP, TEST or BT on operands of any kind.
void Flags::combine(asmjit::InstId instruction, FlagOperand left, FlagOperand right) {
    asmjit::Operand first = operand(left);
    asmjit::Operand second = operand(right);
    if (first.isImm() || (first.isMem() && second.isMem())) {
        a_.emit(x86::Inst::kIdMov, x86::edx, first);
        first = x86::edx;
        second = left == right ? first : second;
    }
    if (instruction == x86::Inst::kIdTest && second.isMem()) {
        std::swap(first, second);
    }
    a_.emit(instruction, first, second);
}

/// Leaves the wanted flags in the host's.
void Flags::evaluate(const FlagRecipe& recipe, FlagSet wanted) {
    const bool from_result = recipe.kind == Recipe::Sum || recipe.kind == Recipe::Difference;
    const bool only_nz = wanted == flag_bit(Flag::Nz);
    if (from_result && only_nz) {
        combine(x86::Inst::kIdTest, recipe.a, recipe.a);
    } else if (recipe.kind == Recipe::Sub || (recipe.kind == Recipe::Sum && wanted == flag_bit(Flag::C))) {
        combine(x86::Inst::kIdCmp, recipe.a, recipe.b);
    } else if (recipe.kind == Recipe::And || recipe.kind == Recipe::Bit) {
        combine(recipe.kind == Recipe::And ? x86::Inst::kIdTest : x86::Inst::kIdBt, recipe.a, recipe.b);
    } else {
        const bool subtracts = recipe.kind == Recipe::Difference;
        a_.emit(x86::Inst::kIdMov, x86::edx, operand(recipe.a));
        if (from_result) {
            a_.emit(subtracts ? x86::Inst::kIdAdd : x86::Inst::kIdSub, x86::edx, operand(recipe.b));
        }
        a_.emit(subtracts ? x86::Inst::kIdCmp : x86::Inst::kIdAdd, x86::edx, operand(recipe.b));
    }
}

x86::CondCode Flags::test(Condition condition) {
    const bool negative = static_cast<unsigned>(condition) % 2 != 0;
    return negative ? x86::negateCond(test_positive(negated(condition))) : test_positive(condition);
}

x86::CondCode Flags::test_positive(Condition condition) {
    using enum x86::CondCode;
    const FlagSet needed = flags_read(condition);
    const FlagRecipe recipe = state_[static_cast<Flag>(std::countr_zero(needed))];
    const bool one_recipe = std::ranges::all_of(
        each_flag, [&](Flag flag) { return (needed & flag_bit(flag)) == 0 || state_[flag] == recipe; });
    if (!one_recipe || recipe.kind == Recipe::Stored) {
        store(needed);
        return test_stored(condition);
    }
    evaluate(recipe, needed);
    switch (condition) {
    case Condition::Eq: return kZ;
    case Condition::Cs: return borrows(recipe) ? kNC : kC;
    case Condition::Mi: return kS;
    case Condition::Vs: return kO;
    case Condition::Ge: return kGE;
    case Condition::Gt: return kG;
    default:
        if (!borrows(recipe)) {
            a_.cmc();
        }
        return kA;
    }
}

x86::CondCode Flags::test_stored(Condition condition) {
    const Registers& regs = runtime_.registers();
    if (condition == Condition::Hi) {
        a_.movzx(x86::edx, runtime_.at(regs.c));
        a_.cmp(x86::dl, runtime_.at(regs.z));
        return x86::CondCode::kA;
    }
    if (condition == Condition::Ge || condition == Condition::Gt) {
        a_.movzx(x86::edx, runtime_.at(regs.n));
        a_.xor_(x86::dl, runtime_.at(regs.v));
        if (condition == Condition::Gt) {
            a_.or_(x86::dl, runtime_.at(regs.z));
        }
        return x86::CondCode::kZ;
    }
    const std::array single{&regs.z, &regs.c, &regs.n, &regs.v};
    a_.cmp(runtime_.at(*single[static_cast<unsigned>(condition) / 2]), 1);
    return x86::CondCode::kNC;
}

void Flags::load_carry(bool inverted) {
    if ((test_positive(Condition::Cs) == x86::CondCode::kNC) != inverted) {
        a_.cmc();
    }
}

void Flags::store(FlagSet flags) {
    const Registers& regs = runtime_.registers();
    for (const Flag leader : each_flag) {
        const FlagRecipe recipe = state_[leader];
        if ((flags & flag_bit(leader)) == 0 || recipe.kind == Recipe::Stored) {
            continue;
        }
        FlagSet together = 0;
        for (const Flag flag : each_flag) {
            if ((flags & flag_bit(flag)) != 0 && state_[flag] == recipe) {
                together |= flag_bit(flag);
                state_[flag] = {};
            }
        }
        evaluate(recipe, together);
        if ((together & flag_bit(Flag::Nz)) != 0) {
            a_.sets(runtime_.at(regs.n));
            a_.setz(runtime_.at(regs.z));
        }
        if ((together & flag_bit(Flag::C)) != 0) {
            a_.set(borrows(recipe) ? x86::CondCode::kNC : x86::CondCode::kC, runtime_.at(regs.c));
        }
        if ((together & flag_bit(Flag::V)) != 0) {
            a_.seto(runtime_.at(regs.v));
        }
    }
}

void Flags::begin_step(FlagSet live) {
    at_start_ = state_;
    live_ = live;
}

void Flags::define(FlagSet flags, const FlagRecipe& recipe) {
    for (const Flag flag : each_flag) {
        if ((flags & flag_bit(flag)) != 0) {
            state_[flag] = live(flag) ? recipe : FlagRecipe{};
        }
    }
}

FlagOperand Flags::keep(const asmjit::Operand& value) {
    FlagOperand slot{FlagOperand::Kind::Slot};
    const auto taken = [&slot](const FlagRecipe& recipe) { return recipe.uses(slot); };
    do {
        slot.value = next_slot_++ % runtime_.context().flag_slots.size();
    } while (std::ranges::any_of(state_.recipes, taken) || std::ranges::any_of(at_start_.recipes, taken));

    if (value.isMem()) {
        a_.vmovd(x86::xmm15, value.as<x86::Mem>());
        a_.vmovd(operand(slot).as<x86::Mem>(), x86::xmm15);
    } else {
        a_.emit(x86::Inst::kIdMov, operand(slot), value);
    }
    return slot;
}

void Flags::before_write(Reg reg) {
    const FlagOperand doomed = FlagOperand::reg(reg);
    std::optional<FlagOperand> saved;
    for (const Flag flag : each_flag) {
        FlagRecipe& recipe = state_[flag];
        if (recipe.uses(doomed) && !live(flag)) {
            recipe = {};
        } else if (recipe.uses(doomed)) {
            saved = saved ? saved : keep(runtime_.home(registers_, reg));
            recipe.a = recipe.a == doomed ? *saved : recipe.a;
            recipe.b = recipe.b == doomed ? *saved : recipe.b;
        }
    }
}

} // namespace everycycle::sim::cortex_m::native
