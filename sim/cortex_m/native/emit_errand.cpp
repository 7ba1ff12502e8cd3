#include "cortex_m/native/emitter.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

/// Takes the address in eax, and leaves the result there.
void emit_call(Emitter& e) {
    const PlannedStep& step = e.step();
    const Instruction& i = step.instruction;
    const Context& context = e.runtime.context();
    const x86::Mem spilled_cursor = e.runtime.at(e.runtime.registers().r[event_cursor]);
    const asmjit::Operand cursor = e.runtime.home(e.block.registers, event_cursor);
    e.a.mov(e.runtime.at(context.operands[0]), x86::eax);
    if (i.stores() || i.op == Op::Msr) {
        e.move(e.runtime.at(context.operands[1]), e.value(i.stores() ? i.d : i.n));
    }
    e.move(spilled_cursor, cursor);
    e.call_out([&runtime = e.runtime, errand = Errand{i, step.facts},
                length = step.retirement.timing.cycles.total()](Cycles start) mutable {
        runtime.run_errand(errand, start + length);
        return Cycles{0};
    });
    e.move(cursor, spilled_cursor);
    e.a.cmp(e.runtime.at(context.errand_done), 0);
    e.leave_before(Exit::Kind::WrongGuess, x86::CondCode::kZ);
    e.a.mov(x86::eax, e.runtime.at(context.operands[1]));
}

} // namespace

void emit_errand(Emitter& e) {
    const PlannedStep& step = e.step();
    const Instruction& i = step.instruction;
    // The errand may write to the trace, after the events so far.
    e.pay_events();
    e.begin_step(step);
    if (i.transfers()) {
        emit_address(e, x86::eax, 0);
    }
    if (SteadyReads::can_serve(i)) {
        const SteadyReads::Entry& entry = e.runtime.context().steady_reads.entry(i);
        const asmjit::Label loaded = e.a.newLabel();
        const asmjit::Label unknown = e.later([&e, loaded] {
            emit_call(e);
            e.a.jmp(loaded);
        });
        e.a.cmp(x86::eax, e.runtime.at(entry.address));
        e.a.jne(unknown);
        e.a.cmp(e.runtime.at(entry.tag), imm32(SteadyReads::tag(i, step.facts.private_bus)));
        e.a.jne(unknown);
        e.a.mov(x86::eax, e.runtime.at(entry.value));
        e.a.bind(loaded);
    } else {
        emit_call(e);
    }
    if (i.op == Op::Mrs || (i.transfers() && !i.stores())) {
        e.write(i.d, x86::eax);
    }
}

} // namespace everycycle::sim::cortex_m::native
