#include "cortex_m/native/translator.hpp"

#include "cortex_m/native/emitter.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m::native {

namespace {

void emit_operation(Emitter& e, bool flush_to_zero) {
    const Instruction& i = e.step().instruction;
    if (e.step().constant) {
        e.write(i.d, imm32(*e.step().constant));
    } else if (e.step().action == PlannedStep::Action::Errand) {
        emit_errand(e);
    } else if (i.transfers()) {
        emit_transfer(e);
    } else if (i.uses_fpu()) {
        e.runtime.note_floating_point();
        emit_floating_point(e, flush_to_zero);
    } else if (i.op <= Op::ShiftByRegister) {
        emit_data_processing(e);
    } else if (i.op == Op::Sxtb16 || i.op == Op::Uxtb16 || i.op == Op::Parallel || i.op == Op::Sel ||
               i.op == Op::Usada8) {
        emit_packed(e);
    } else if (i.timing == TimingClass::Saturate) {
        emit_saturating(e);
    } else if (i.timing == TimingClass::Divide) {
        emit_divide(e);
    } else if (i.op <= Op::Pkhtb) {
        emit_bit_operation(e);
    } else if (i.op <= Op::Smlsld) {
        emit_multiply(e);
    } else if (i.op == Op::Bx || i.op == Op::Blx) {
        e.move(x86::eax, e.value(i.m));
    } else if (i.op == Op::Clrex) {
        e.a.mov(e.runtime.at(e.runtime.registers().exclusive), 0);
    }
    if (i.flow == Flow::Call) {
        e.write(lr_reg, imm32(i.end() + 1));
    }
}

/// Ends the present instruction that way, and leaves the block.
void emit_ending(Emitter& e, const Retirement& retirement, Exit::Kind kind = Exit::Kind::Onward) {
    emit_retirement(e, retirement);
    e.leave(
        retirement.reaches_breakpoint ? Exit::Kind::Breakpoint : kind,
        {.timing = retirement.timing.state, .pc = retirement.next, .it = retirement.next_it, .mode = e.block.key.mode},
        &retirement);
}

/// Jumps by the target in eax to a landing, or else leaves to have one made.
void emit_dispatch(Emitter& e) {
    const std::uint16_t salt = e.runtime.new_salt();
    const Context& context = e.runtime.context();
    e.a.lea(x86::rdx, x86::ptr(e.later([&e, &context, salt] {
                const PlannedStep& step = e.step();
                const auto* dispatch = std::pmr::polymorphic_allocator<>(e.runtime.memory())
                                           .new_object<Exit::Dispatch>(Exit::Dispatch{step, e.debt, salt});
                e.a.mov(e.runtime.at(context.branch_target), x86::eax);
                const BlockKey here{.timing = step.timing, .pc = step.instruction.address, .it = step.instruction.it};
                e.leave(Exit::Kind::NewTarget, here).dispatch = dispatch;
            })));
    e.a.lea(x86::ecx, x86::ptr(x86::rax, salt));
    e.a.movzx(x86::ecx, x86::cx);
    e.a.mov(x86::ecx, x86::dword_ptr(host_base, x86::rcx, 2, e.runtime.displacement(e.runtime.landings().data())));
    e.a.add(x86::rcx, e.runtime.at(context.code));
    e.a.jmp(x86::rcx);
}

/// Leaves the block if the instruction's condition goes against the plan.
void emit_test(Emitter& e) {
    const PlannedStep& step = e.step();
    const Instruction& i = step.instruction;
    x86::CondCode passes = i.op == Op::Cbz ? x86::CondCode::kZ : x86::CondCode::kNZ;
    if (i.op == Op::Cbz || i.op == Op::Cbnz) {
        const x86::Gpd value = e.read(i.n, x86::eax);
        e.a.test(value, value);
    } else {
        passes = e.flags.test(i.condition);
    }
    e.begin_step(step); // the test may have stored flags
    const x86::CondCode against = step.action == PlannedStep::Action::Skip ? passes : x86::negateCond(passes);
    if (step.otherwise) {
        e.a.j(against, e.later([&e] { emit_ending(e, *e.step().otherwise); }));
    } else {
        e.leave_before(Exit::Kind::Onward, against);
    }
}

/// Leaves unless the time `ahead` is before the deadline. Returns where that number ends in the code.
std::size_t emit_deadline_check(Emitter& e, std::uint32_t ahead, Exit::Kind exit) {
    e.a.lea(x86::rax, x86::ptr(host_cycles, static_cast<std::int32_t>(ahead)));
    const std::size_t end = e.a.offset();
    e.a.cmp(x86::rax, e.runtime.at(e.runtime.context().deadline));
    e.leave_before(exit, x86::CondCode::kAE);
    return end;
}

void emit_checks(Emitter& e) {
    const PlannedStep& step = e.step();
    if (step.checks_fpu) {
        e.a.cmp(e.runtime.at(e.runtime.registers().fpu_ready), 0);
        e.leave_before(Exit::Kind::FpuNotReady, x86::CondCode::kZ);
    }
    if (step.checks_divisor) {
        e.a.emit(x86::Inst::kIdCmp, e.value(step.instruction.m), asmjit::imm(0));
        e.leave_before(Exit::Kind::HandOver, x86::CondCode::kZ);
    }
    if (step.action == PlannedStep::Action::Errand && e.block.key.mode == Mode::Careful) {
        const auto end = static_cast<std::uint32_t>(e.debt.cycles + step.retirement.timing.cycles.total());
        emit_deadline_check(e, end, Exit::Kind::HandOver);
    }
    if (step.action == PlannedStep::Action::HandOver) {
        e.leave_before(Exit::Kind::HandOver);
    }
}

/// False if control does not come out at the end.
bool emit_step(Emitter& e, bool flush_to_zero) {
    using enum PlannedStep::Action;
    const PlannedStep& step = e.step();
    const Instruction& i = step.instruction;
    if (step.checks_deadline) {
        emit_deadline_check(e, e.debt.cycles, Exit::Kind::Deadline);
    }
    if (step.action == PlannedStep::Action::Mark) {
        e.leave_before(Exit::Kind::Mark);
        return false;
    }
    if (step.records_mark) {
        emit_mark(e);
    }
    if (step.tested && step.action != Select) {
        emit_test(e);
    }
    if (step.action == Skip) {
        return true;
    }
    emit_checks(e);
    if (step.action == HandOver) {
        return false;
    }
    if (e.runtime.cpu().ledger().timing().depends_on_operands(i)) {
        emit_operand_cycles(e);
    }
    emit_operation(e, flush_to_zero);
    if (step.action == PlannedStep::Action::Errand) {
        e.a.cmp(e.runtime.at(e.runtime.context().deadline), 0);
        e.a.je(e.later([&e] { emit_ending(e, e.step().retirement, Exit::Kind::Disturbed); }));
    }
    if (is_computed_branch(i) && !i.interworks()) {
        e.a.or_(x86::eax, 1);
    }
    if (step.action == Dispatch) {
        emit_dispatch(e);
    } else if (step.expected_target) {
        e.a.cmp(x86::eax, imm32(*step.expected_target));
        e.a.jne(e.later([&e] { emit_dispatch(e); }));
    }
    return step.action != Dispatch;
}

/// Returns where the block's length in cycles must be filled in, once it is known.
std::optional<std::size_t> emit_entry(Emitter& e, const Plan& plan) {
    std::optional<std::size_t> length_at;
    if (plan.key.mode == Mode::Fast) {
        constexpr std::uint32_t needs_four_bytes = 0x10000;
        length_at = emit_deadline_check(e, needs_four_bytes, Exit::Kind::NearDeadline) - sizeof needs_four_bytes;
    }
    const auto writes_event = [](const PlannedStep& step) {
        return step.records_mark || step.retirement.event || (step.otherwise && step.otherwise->event) ||
               is_computed_branch(step.instruction);
    };
    if (std::ranges::any_of(plan.steps, writes_event)) {
        e.a.emit(x86::Inst::kIdTest, e.runtime.home(e.block.registers, event_cursor), asmjit::imm(Trace::full_batch));
        e.leave_before(Exit::Kind::Upkeep, x86::CondCode::kNZ);
    }
    if (plan.key.mode == Mode::Fast && !plan.hot) {
        e.block.passes_until_hot = &(*e.runtime.new_counter() = Block::passes_while_cold);
        e.a.sub(e.runtime.at(*e.block.passes_until_hot), 1);
        e.leave_before(Exit::Kind::Upkeep, x86::CondCode::kZ);
    }
    return length_at;
}

/// `emit_body` is given where to go on if the landing is not the right one after all.
void add_landing(Runtime& runtime, Habits& habits, const Exit& dispatch, std::uint32_t target,
                 const std::function<void(Emitter&, const asmjit::Imm&)>& emit_body) {
    std::uint32_t& entry = runtime.landings()[static_cast<std::uint16_t>(target + dispatch.dispatch->salt)];
    const std::uint32_t start = runtime.code().next(zone_of(*dispatch.block));
    Emitter e(runtime, *dispatch.block, habits, dispatch.dispatch->debt);
    e.begin_step(dispatch.dispatch->step);
    e.a.cmp(x86::eax, imm32(target));
    e.a.jne(runtime.code().address(entry));
    emit_body(e, runtime.code().address(entry));
    e.finish();
    entry = start;
}

} // namespace

void translate(Runtime& runtime, Habits& habits, const Plan& plan, bool flush_to_zero, Block& block) {
    block.key = plan.key;
    block.hot = plan.hot;
    block.gates = runtime.gates(block.registers);
    block.entry = runtime.code().next(zone_of(block));
    block.bookings.reserve(plan.steps.size() - 1);
    Emitter e(runtime, block, habits, {.flags = plan.key.flags});
    e.begin_step(plan.steps.front());
    const std::optional<std::size_t> length_at = emit_entry(e, plan);

    for (const PlannedStep& step : plan.steps) {
        // An errand is done at the instruction's end, and any event due by then could change it.
        const bool is_errand = step.action == PlannedStep::Action::Errand;
        block.longest = e.debt.cycles + e.variable_cycles + (is_errand ? step.retirement.timing.cycles.total() : 0);
        e.begin_step(step);
        if (!emit_step(e, flush_to_zero)) {
            break;
        }
        if (&step == &plan.steps.back()) {
            emit_ending(e, step.retirement);
            break;
        }
        emit_retirement(e, step.retirement);
        block.bookings.push_back(e.booking(step.retirement));
        ++e.debt.steps;
    }
    if (length_at) {
        asmjit::Support::writeU32uLE(e.a.bufferData() + *length_at, static_cast<std::uint32_t>(block.longest));
    }
    e.finish();
}

void translate_link(Runtime& runtime, Habits& habits, Exit& exit, const Block& target) {
    const RegisterMap& from = exit.block->registers;
    const RegisterMap& to = target.registers;
    const bool owes = exit.unpaid && (exit.passes.value != nullptr || exit.target.flags != target.key.flags);
    if (!owes && from == to) {
        return runtime.code().redirect(exit.jump_end, target.entry);
    }
    runtime.code().redirect(exit.jump_end, runtime.code().next(zone_of(*exit.block)));
    Emitter e(runtime, *exit.block, habits, {exit.target.flags, exit.steps, exit.events, exit.cycles});
    if (owes) {
        e.pay(exit);
    }
    for (std::size_t slot = 0; slot < from.size(); ++slot) {
        if (from[slot] != to[slot]) {
            e.move(runtime.at(runtime.registers().r[from[slot]]), runtime.home(from, from[slot]));
        }
    }
    for (std::size_t slot = 0; slot < from.size(); ++slot) {
        if (from[slot] != to[slot]) {
            e.move(runtime.home(to, to[slot]), runtime.at(runtime.registers().r[to[slot]]));
        }
    }
    e.a.jmp(runtime.code().address(target.entry));
    e.finish();
}

void translate_landing(Runtime& runtime, Habits& habits, const Exit& dispatch, const Retirement& retirement) {
    add_landing(runtime, habits, dispatch, retirement.next + 1,
                [&](Emitter& e, const asmjit::Imm&) { emit_ending(e, retirement); });
}

void translate_exception_return(Runtime& runtime, Habits& habits, const Exit& dispatch, const Retirement& retirement,
                                std::uint32_t exc_return) {
    add_landing(runtime, habits, dispatch, exc_return, [&](Emitter& e, const asmjit::Imm& other_landings) {
        const Instruction& i = e.step().instruction;
        e.a.cmp(runtime.at(runtime.registers().handler_mode), 0);
        e.a.je(other_landings);
        emit_retirement(e, retirement);
        e.leave(Exit::Kind::ExceptionReturn,
                {.timing = retirement.timing.state, .pc = i.address, .it = i.it, .lesson = exc_return}, &retirement);
    });
}

} // namespace everycycle::sim::cortex_m::native
