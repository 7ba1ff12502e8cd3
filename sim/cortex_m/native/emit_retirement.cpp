#include "cortex_m/native/emitter.hpp"
#include "cortex_m/native/event_writer.hpp"
#include "cortex_m/transfer.hpp"

// The time that is not known while translating, in the order in which `Ledger::retire` books it.

namespace everycycle::sim::cortex_m::native {

namespace {

InstructionCost& cost_of(Emitter& e) { return e.runtime.cpu().ledger().cost_at(e.step().instruction.address); }

void load_time(Emitter& e, const x86::Gpq& out) {
    e.a.lea(out, x86::ptr(host_cycles, static_cast<std::int32_t>(e.debt.cycles)));
}

/// If the host's condition holds, calls out and books the cycles that come back, then goes on at the returned label.
asmjit::Label book_rarely(Emitter& e, x86::CondCode condition, Cause cause, Callout cycles) {
    const asmjit::Label done = e.a.newLabel();
    Callout booked = [&total = cost_of(e).cycles[cause], count = count_of(e.runtime.context().sample, cause),
                      cycles = std::move(cycles)](Cycles now) {
        const Cycles spent = cycles(now);
        total += spent;
        if (count != nullptr) {
            *count += static_cast<std::uint32_t>(spent);
        }
        return spent;
    };
    e.a.j(condition, e.later([&e, done, booked = std::move(booked)] {
        e.call_out(booked);
        e.a.jmp(done);
    }));
    return done;
}

/// A hit only renews the line's stamp.
void emit_cache_lookup(Emitter& e, const x86::Mem& stamp, Callout on_miss) {
    e.a.cmp(stamp, 0);
    const asmjit::Label done = book_rarely(e, x86::CondCode::kZ, Cause::FlashWait, std::move(on_miss));
    load_time(e, x86::rax);
    e.a.mov(stamp, x86::rax);
    e.a.bind(done);
    e.variable_cycles += e.runtime.cpu().ledger().longest_flash_wait();
}

void emit_fetch(Emitter& e, Address address) {
    FlashCache& cache = e.runtime.cpu().ledger().flash_cache();
    const Memory* memory = e.runtime.cpu().machine().bus().memory_at(address);
    if (memory != nullptr && memory->kind == MemoryKind::Flash) {
        const Cycles& stamp = cache.instruction_stamps(*memory)[(address - memory->range.first) / cache.line_bytes()];
        emit_cache_lookup(e, e.runtime.at(stamp),
                          [&cache, memory, address](Cycles now) { return cache.fetch(*memory, address, now); });
    }
}

void emit_flash_read(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const Access& access = e.step().access;
    Ledger& ledger = e.runtime.cpu().ledger();
    const Context& context = e.runtime.context();
    const std::span<Cycles> stamps = ledger.flash_cache().data_stamps(*access.memory);
    const int line_bits = std::countr_zero(ledger.flash_cache().line_bytes());
    Callout read = [&ledger, &context, access, size = i.size](Cycles now) {
        return ledger.read_flash(*access.memory, access.address.value_or(access.window.first + context.data_offset),
                                 size, now);
    };
    if (i.size > 4 || access.misalignment != 0) {
        e.a.xor_(x86::eax, x86::eax);
        e.a.bind(book_rarely(e, x86::CondCode::kZ, Cause::FlashWait, std::move(read)));
        e.variable_cycles += ledger.longest_flash_wait() * (i.size / 4 + 1);
    } else if (access.address) {
        emit_cache_lookup(e, e.runtime.at(stamps[(*access.address - access.window.first) >> line_bits]),
                          std::move(read));
    } else {
        e.a.mov(x86::ecx, e.runtime.at(context.data_offset));
        e.a.shr(x86::ecx, line_bits);
        emit_cache_lookup(e, x86::qword_ptr(host_base, x86::rcx, 3, e.runtime.displacement(stamps.data())),
                          std::move(read));
    }
}

/// Adds the cycles in `extra` to the time and to the instruction's cost.
void emit_surcharge(Emitter& e, Cause cause, const x86::Gpq& extra) {
    const Block::Surcharge& surcharge =
        e.block.surcharges.emplace_back(Block::Surcharge{&cost_of(e), cause, {e.runtime.new_counter()}});
    e.a.add(host_cycles, extra);
    e.a.add(e.runtime.at(*surcharge.cycles.value), extra);
    if (const std::uint32_t* count = count_of(e.runtime.context().sample, cause);
        count != nullptr && e.runtime.cpu().machine().counting()) {
        e.a.add(e.runtime.at(*count), extra.r32());
    }
}

/// `BranchPredictor::mispredicts`, without a branch that the host could get wrong in its turn.
void emit_learning(Emitter& e, const x86::Mem& counter, bool taken, std::uint32_t penalty) {
    e.a.movzx(x86::eax, counter);
    e.a.cmp(x86::eax, BranchPredictor::surely_taken / 2 + 1);
    e.a.mov(x86::ecx, taken ? 0 : penalty);
    e.a.mov(x86::edx, taken ? penalty : 0);
    e.a.cmovb(x86::ecx, x86::edx);
    e.a.cmp(x86::eax, taken ? BranchPredictor::surely_taken : 1);
    e.a.adc(x86::eax, taken ? 0 : -1);
    e.a.mov(counter, x86::al);
    emit_surcharge(e, Cause::BranchRefill, x86::rcx);
}

void emit_prediction(Emitter& e, const Retirement& retirement) {
    const x86::Mem counter = e.runtime.at(e.runtime.cpu().ledger().predictor().counter(e.step().instruction.address));
    const bool taken = retirement.taken;
    const std::uint32_t penalty = retirement.timing.misprediction;
    e.variable_cycles += penalty;
    if (e.step().erratic) {
        return emit_learning(e, counter, taken, penalty);
    }
    const asmjit::Label done = e.a.newLabel();
    e.a.cmp(counter, taken ? BranchPredictor::surely_taken : 0);
    e.a.jne(e.later([&e, counter, taken, penalty, done] {
        emit_learning(e, counter, taken, penalty);
        e.a.inc(e.runtime.at(e.runtime.context().disturbances));
        e.a.jmp(done);
    }));
    e.a.bind(done);
}

/// `Runtime::operand_table` explains the classes.
void emit_operand_class(Emitter& e, const x86::Gpd& out, const x86::Gpd& value) {
    e.a.movzx(x86::edx, value.r16());
    e.a.lzcnt(out, value);
    e.a.cmp(x86::edx, 1);
    e.a.adc(out, out);
}

} // namespace

void emit_event(Emitter& e, TraceKind kind, Address to, Address link) {
    const std::uint64_t places = std::uint64_t{link} << 32U | to;
    load_time(e, x86::rax);
    // A call is quicker to translate, and as quick to run as the long code for a mark.
    if (e.block.hot && !has_sample(kind)) {
        EventWriter(e.runtime, e.a, e.block.registers).write(kind, asmjit::imm(places), e.debt.events++);
        return;
    }
    e.pay_events();
    link == 0 ? e.a.mov(x86::edx, to) : e.a.mov(x86::rdx, places);
    e.a.call(e.runtime.code().address(e.block.gates.writers->at(kind)));
}

void emit_operand_cycles(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const std::span<const std::uint8_t> table = e.runtime.operand_table(i.op);
    Context& context = e.runtime.context();
    const x86::Gpd rm = e.read(i.m, x86::ecx);
    x86::Gpd rn = e.read(i.n, x86::eax);
    std::optional<asmjit::Label> done;
    if (i.op == Op::Sdiv) {
        e.a.mov(e.runtime.at(context.operands[0]), rn);
        e.a.mov(e.runtime.at(context.operands[1]), rm);
        e.a.test(rm, rm);
        done =
            book_rarely(e, x86::CondCode::kS, operand_cause(i), [&ledger = e.runtime.cpu().ledger(), &context](Cycles) {
                ++context.disturbances;
                return ledger.timing().operand_cycles(Op::Sdiv, context.operands[0], context.operands[1]);
            });
        e.a.mov(x86::edx, rn);
        e.a.neg(x86::edx);
        e.a.cmovs(x86::edx, rn);
        e.a.mov(rn = x86::eax, x86::edx);
    }
    emit_operand_class(e, x86::eax, rn);
    emit_operand_class(e, x86::ecx, rm);
    e.a.imul(x86::eax, x86::eax, Runtime::operand_classes);
    e.a.add(x86::eax, x86::ecx);
    e.a.movzx(x86::eax, x86::byte_ptr(host_base, x86::rax, 0, e.runtime.displacement(table.data())));
    emit_surcharge(e, operand_cause(i), x86::rax);
    if (done) {
        e.a.bind(*done);
    }
    // A negative divisor can take a step more than any in the table.
    e.variable_cycles += *std::ranges::max_element(table) + 1;
}

void emit_retirement(Emitter& e, const Retirement& retirement) {
    const Instruction& i = e.step().instruction;
    const FlashCache& cache = e.runtime.cpu().ledger().flash_cache();
    e.debt.cycles += static_cast<std::uint32_t>(retirement.timing.cycles.total());
    if (cache.active()) {
        if (const std::optional<Address> line = line_entered(i, cache.line_bytes())) {
            emit_fetch(e, *line);
        }
        if (const Memory* data = e.step().access.memory;
            retirement.executed && data != nullptr && data->kind == MemoryKind::Flash) {
            emit_flash_read(e);
        }
    }
    if (retirement.timing.misprediction != 0) {
        emit_prediction(e, retirement);
    }
    if (cache.active() && retirement.taken) {
        emit_fetch(e, retirement.next);
    }
    if (retirement.event) {
        emit_event(e, *retirement.event, retirement.next, retirement.event == TraceKind::Call ? i.end() : 0);
    }
}

} // namespace everycycle::sim::cortex_m::native
