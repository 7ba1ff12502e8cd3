#include "cortex_m/native/emitter.hpp"

namespace everycycle::sim::cortex_m::native {

Emitter::Emitter(Runtime& host, Block& owner, Habits& habits, const Debt& owed)
    : runtime(host), a(host.code().begin(zone_of(owner))), block(owner), debt(owed),
      flags(host, a, owner.registers, debt.flags), fp(host, a), habits_(habits) {}

void Emitter::finish() {
    for (; !deferred_.empty(); deferred_.pop_front()) {
        const Deferred& next = deferred_.front();
        a.bind(next.label);
        debt = next.debt;
        fp = next.fp;
        begin_step(*next.step);
        next.code();
    }
    runtime.code().end();
}

void Emitter::begin_step(const PlannedStep& step) {
    step_ = &step;
    debt_at_start_ = debt;
    flags.begin_step(step.live_after);
}

Booking Emitter::booking(const Retirement& retirement) const {
    const Instruction& i = step_->instruction;
    return {&runtime.cpu().ledger().cost_at(i.address), retirement.timing.cycles, retirement.taken,
            traffic_of(i, retirement.executed)};
}

asmjit::Operand Emitter::value(Reg reg) const {
    return reg == pc_reg ? asmjit::Operand{imm32(step_->instruction.address + 4)} : runtime.home(block.registers, reg);
}

x86::Gpd Emitter::read(Reg reg, const x86::Gpd& scratch) {
    const asmjit::Operand home = value(reg);
    if (home.isReg()) {
        return home.as<x86::Gpd>();
    }
    move(scratch, home);
    return scratch;
}

void Emitter::move(const asmjit::Operand& to, const asmjit::Operand& from) {
    if (to == from) {
        return;
    }
    if (to.isMem() && from.isMem()) {
        a.mov(x86::edx, from.as<x86::Mem>());
        a.mov(to.as<x86::Mem>(), x86::edx);
    } else {
        a.emit(x86::Inst::kIdMov, to, from);
    }
}

x86::Gpd Emitter::result(Reg reg, RegSet still_read) {
    const bool held_back =
        reg >= pc_reg || step_->action == PlannedStep::Action::Select || (reg == sp_reg && step_->checks_stack_limit);
    if (held_back || !value(reg).isReg() || (still_read & reg_bit(reg)) != 0) {
        return x86::eax;
    }
    flags.before_write(reg);
    return value(reg).as<x86::Gpd>();
}

void Emitter::write(Reg reg, const asmjit::Operand& from) {
    if (reg == pc_reg) {
        return move(x86::eax, from);
    }
    const asmjit::Operand home = value(reg);
    const Instruction& i = step_->instruction;
    if (step_->action == PlannedStep::Action::Select) {
        const asmjit::Operand chosen = from.isImm() || home.isMem() ? x86::eax : from;
        move(chosen, from);
        const x86::CondCode holds = flags.test(i.condition);
        flags.before_write(reg);
        if (home.isReg()) {
            a.emit(x86::Inst::cmovccFromCond(holds), home, chosen);
        } else {
            a.emit(x86::Inst::cmovccFromCond(x86::negateCond(holds)), x86::eax, home);
            move(home, x86::eax);
        }
        return;
    }
    if (reg == sp_reg && step_->checks_stack_limit && !i.transfers()) {
        guard_stack_pointer(from);
    }
    if (home != from) {
        flags.before_write(reg);
        move(home, from);
    }
    const bool whole_words = (i.op == Op::Add || i.op == Op::Sub) && i.n == sp_reg && i.m == no_reg && i.imm % 4 == 0;
    if (reg == sp_reg && !whole_words) {
        a.emit(x86::Inst::kIdAnd, home, asmjit::imm(-4));
    }
}

void Emitter::guard_stack_pointer(const asmjit::Operand& from) {
    move(x86::edx, from);
    a.cmp(x86::edx, runtime.at(runtime.registers().stack_limit));
    leave_before(Exit::Kind::StackOverflow, x86::CondCode::kB);
}

asmjit::Label Emitter::later(std::function<void()> code) {
    return deferred_.emplace_back(Deferred{a.newLabel(), debt, fp, step_, std::move(code)}).label;
}

BlockKey Emitter::key_before(Exit::Kind kind) const {
    using enum Exit::Kind;
    const Instruction& i = step_->instruction;
    const bool is_tested = kind != NearDeadline && kind != Deadline && kind != Upkeep && kind != Mark;
    BlockKey key{.timing = step_->timing,
                 .pc = i.address,
                 .it = i.it,
                 .mode = block.key.mode,
                 .passes = is_tested && is_conditional(i)};
    if (debt_at_start_.steps == 0) {
        key.passes |= block.key.passes;
        key.attempt = block.key.attempt;
        key.lesson = block.key.lesson;
    }
    return key;
}

void Emitter::leave_before(Exit::Kind kind, std::optional<x86::CondCode> when) {
    if (!pays_on_leaving(kind)) {
        return jump_out(add_exit(kind, key_before(kind), debt_at_start_, nullptr), when);
    }
    const asmjit::Label way_out = later([this, kind] { leave(kind, key_before(kind)); });
    deferred_.back().debt = debt_at_start_;
    when ? a.j(*when, way_out) : a.jmp(way_out);
}

void Emitter::pay_events() {
    if (debt.events != 0) {
        a.emit(x86::Inst::kIdAdd, runtime.home(block.registers, event_cursor),
               asmjit::imm(std::exchange(debt.events, 0) * sizeof(TraceEvent)));
    }
}

void Emitter::pay(Exit& exit) {
    if (runtime.cpu().machine().counting()) {
        emit_counts(*this, exit);
    }
    if (exit.passes.value != nullptr) {
        a.inc(runtime.at(*exit.passes.value));
    }
    if (debt.cycles != 0) {
        a.add(host_cycles, debt.cycles);
    }
    pay_events();
    // Hot code hands its last comparison on as a recipe. Older recipes would only multiply the next block.
    const FlagRecipe newest = debt.flags[Flag::Nz];
    FlagSet stored = 0;
    for (const Flag flag : each_flag) {
        const bool handed_on = exit.kind == Exit::Kind::Onward && !exit.unpaid && block.hot && !newest.uses_slot() &&
                               debt.flags[flag] == newest;
        stored |= handed_on ? 0 : flag_bit(flag);
    }
    flags.store(stored);
}

bool Emitter::pays_on_leaving(Exit::Kind kind) const {
    using enum Exit::Kind;
    return can_be_linked(block.key.mode) && (kind == Onward || kind == Deadline || kind == ExceptionReturn);
}

Exit& Emitter::add_exit(Exit::Kind kind, const BlockKey& target, const Debt& owed, const Retirement* after) {
    Exit& exit = *block.exits.emplace_back(&runtime.new_exit());
    exit.kind = kind;
    exit.block = &block;
    exit.target = target;
    exit.target.flags = owed.flags;
    exit.steps = owed.steps;
    exit.unpaid = !pays_on_leaving(kind);
    exit.events = owed.events;
    exit.cycles = owed.cycles;
    if (after != nullptr) {
        exit.last = booking(*after);
    }
    if (exit.steps != 0 || exit.last) {
        exit.passes.value = runtime.new_counter();
    }
    if (after != nullptr && !block.hot && block.key.mode == Mode::Fast && kind != Exit::Kind::ExceptionReturn) {
        habits_.watch(step_->instruction.address, *after, exit.passes.value);
    }
    return exit;
}

/// `exit` is the newest.
void Emitter::jump_out(Exit& exit, std::optional<x86::CondCode> when) {
    using enum Exit::Kind;
    CodeBuffer& code = runtime.code();
    const asmjit::Imm stub = code.address(code.add_stub(runtime.exit_count() - 1, block.gates.leave));
    when ? a.long_().j(*when, stub) : a.long_().jmp(stub);
    const bool links = exit.kind == Onward || exit.kind == WrongGuess || exit.kind == NearDeadline;
    exit.jump_end = links && can_be_linked(block.key.mode) ? code.here() : 0;
}

Exit& Emitter::leave(Exit::Kind kind, const BlockKey& target, const Retirement* after) {
    Exit& exit = add_exit(kind, target, debt, after);
    if (!exit.unpaid) {
        pay(exit);
        exit.target.flags = debt.flags;
    }
    if (kind == Exit::Kind::Deadline && !exit.unpaid) {
        a.mov(x86::rax, target.timing.pipeline);
        a.mov(x86::rcx, target.pc | std::uint64_t{target.timing.flash} << 32U);
        a.jmp(runtime.code().address(block.gates.stop));
    } else {
        jump_out(exit, std::nullopt);
    }
    return exit;
}

void Emitter::call_out(Callout callout) {
    a.mov(x86::rax, asmjit::imm(&runtime.keep(std::move(callout))));
    a.lea(x86::rdx, x86::ptr(host_cycles, static_cast<std::int32_t>(debt.cycles)));
    a.call(runtime.call_out());
    fp.reload();
}

} // namespace everycycle::sim::cortex_m::native
