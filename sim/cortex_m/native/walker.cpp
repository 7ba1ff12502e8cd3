#include "cortex_m/native/walker.hpp"

#include "cortex_m/native/plan.hpp"
#include "cortex_m/rehearsal/alu.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {
bool computes_in_registers(const Instruction& i) { return i.op >= Op::And && i.op < Op::Load; }
} // namespace

Walker::Walker(Cpu& cpu) : cpu_(cpu), turns_used_(cpu.machine().arena().make_zeroed<std::uint8_t>(1U << 20U)) {}

bool Walker::takes_turn(bool stop_has_led_here) {
    std::uint8_t& used = turns_used_[regs_.r[pc_reg] / 2 % turns_used_.size()];
    const bool walks =
        used < turns_ && (used == 0 ? can_walk_from_here() : can_walk(ledger_.fetch(regs_.r[pc_reg], regs_.it)));
    used = walks ? std::min(used + (stop_has_led_here ? 1 : turns_per_walk), turns_) : 0;
    return walks;
}

bool Walker::can_walk(const Instruction& i) const {
    const bool may_trap = i.timing == TimingClass::Divide && cpu_.traps().divide_by_zero;
    const bool may_overflow = regs_.stack_limit != 0 && (i.writes & reg_bit(sp_reg)) != 0;
    return !i.uses_fpu() && (!computes_in_registers(i) || (is_computed_exactly(i) && !may_trap && !may_overflow)) &&
           ledger_.observed(i.address, i.it).mark == nullptr;
}

/// A walk that ended in the midst of a block would have its rest translated twice.
bool Walker::can_walk_from_here() const {
    const Instruction* i = &ledger_.fetch(regs_.r[pc_reg], regs_.it);
    for (std::size_t length = 1; can_walk(*i); ++length) {
        if (ends_walk(*i) || length == longest_cold_plan) {
            return true;
        }
        i = &ledger_.fetch(i->end(), i->it_after());
    }
    return false;
}

bool Walker::step(const Instruction& i) {
    if (!passes_condition(i, regs_)) {
        ledger_.retire(i, {{.executed = false}}, i.end());
    } else if (computes_in_registers(i)) {
        const Outcome outcome{.rn = i.n != no_reg ? regs_.r[i.n] : 0, .rm = i.m != no_reg ? regs_.r[i.m] : 0};
        compute(i, regs_);
        regs_.r[sp_reg] &= ~3U;
        ledger_.retire(i, outcome, i.flow == Flow::Straight ? i.end() : regs_.r[pc_reg] & ~1U);
    } else if (i.op >= Op::B && i.op <= Op::Blx && !i.spins()) {
        branch(i);
    } else if (i.op == Op::It || i.op == Op::Nop) {
        ledger_.retire(i, {}, i.end());
    } else {
        return false;
    }
    return true;
}

void Walker::branch(const Instruction& i) {
    const std::uint32_t target = !i.interworks() ? i.imm : i.m == pc_reg ? i.address + 4 : regs_.r[i.m];
    if (i.flow == Flow::Call) {
        regs_.r[lr_reg] = i.end() + 1;
    }
    i.interworks() ? cpu_.branch_exchange(i, {}, target) : ledger_.retire(i, {}, target);
}

} // namespace everycycle::sim::cortex_m::native
