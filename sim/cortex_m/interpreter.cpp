#include "cortex_m/interpreter.hpp"

#include "cortex_m/system/itm.hpp"
#include "cortex_m/system/scb.hpp"
#include "cortex_m/transfer.hpp"

#include <fmt/format.h>
#include <tuple>
#include <utility>

namespace everycycle::sim::cortex_m {

namespace {

/// What TT reports with no MPU region matching: readable and writable.
constexpr std::uint32_t test_target_response = 3U << 18;

} // namespace

Interpreter::Interpreter(Machine& machine, State& state, Nvic& nvic, Ledger& ledger, DataPort& port,
                         Exceptions& exceptions, HaltWatch& halts, WaitWatch& waits)
    : machine_(machine), state_(state), regs_(state.regs), nvic_(nvic), ledger_(ledger), port_(port),
      exceptions_(exceptions), halts_(halts), waits_(waits), semihosting_(machine) {}

void Interpreter::reset() {
    semihosting_.reset(regs_.r[sp_reg]);
    even_branch_.reset();
    stub_progress_.clear();
}

Traps Interpreter::traps() const {
    return {.unaligned = (state_.ccr & State::unalign_trp) != 0,
            .divide_by_zero = (state_.ccr & State::div_0_trp) != 0};
}

void Interpreter::fault(FaultKind kind, const Instruction& instruction, std::uint32_t operand) {
    exceptions_.take_fault({kind, instruction.address, operand});
}

void Interpreter::interpret(const Instruction& instruction) {
    if (instruction.transfers()) {
        return transfer(instruction);
    }
    switch (instruction.op) {
    case Op::Barrier:
    case Op::Isb: return retire(instruction);
    case Op::Clrex: regs_.exclusive = false; return retire(instruction);
    case Op::Sev: state_.event = true; return retire(instruction);
    case Op::Mrs: regs_.r[instruction.d] = state_.move_from(instruction.imm); return retire(instruction);
    case Op::TestTarget: regs_.r[instruction.d] = test_target_response; return retire(instruction);
    case Op::Svc: retire(instruction); return exceptions_.take_svc(instruction.address);
    case Op::Cps:
    case Op::Msr: return write_special(instruction);
    case Op::Wfi:
    case Op::Wfe: return wait(instruction);
    case Op::Bkpt: return breakpoint(instruction);
    case Op::B: return spin(instruction);
    case Op::Stub: return run_stub(instruction);
    case Op::Sdiv:
    case Op::Udiv: return fault(FaultKind::DivideByZero, instruction);
    case Op::NoCoprocessor: return fault(FaultKind::NoCoprocessor, instruction, instruction.bits);
    case Op::FetchFault:
        return fault(is_execute_never(instruction.address) ? FaultKind::ExecuteNever : FaultKind::Fetch, instruction,
                     instruction.address);
    default: return fault(FaultKind::Undefined, instruction, instruction.bits);
    }
}

void Interpreter::pass_mark() {
    if (!is_inside_stub()) {
        machine_.pass_mark(regs_.r[pc_reg]);
    }
}

void Interpreter::note_access(const Instruction& instruction, Address address) {
    if (!machine_.watchpoints().empty()) {
        const auto bit = port_.bit_at(address, transfer_width(instruction));
        machine_.note_access(data_access(instruction, bit ? bit->unit : address));
    }
}

void Interpreter::transfer(const Instruction& instruction) {
    const Address address = transfer_address(instruction, regs_);
    const Outcome outcome{.facts = {.memory = port_.memory_at(address),
                                    .private_bus = private_peripheral_bus.contains(address),
                                    .misalignment = misalignment_of(instruction, address)},
                          .data_address = address};
    if (outcome.facts.misalignment != 0 && (instruction.needs_alignment || traps().unaligned)) {
        return fault(FaultKind::Unaligned, instruction, address);
    }
    if (instruction.writeback && instruction.n == sp_reg &&
        regs_.r[sp_reg] + instruction.writeback_offset < regs_.stack_limit) {
        return stack_overflow(instruction);
    }
    if (outcome.facts.private_bus && !may_access_private_bus(address)) {
        return fault(FaultKind::Data, instruction, address);
    }
    if (outcome.facts.memory == nullptr) {
        ledger_.advance_to_access(instruction, outcome.facts);
    }
    if (!instruction.stores()) {
        note_access(instruction, address);
        if (outcome.facts.memory == nullptr) {
            waits_.before_load(address, transfer_width(instruction));
        }
    }

    const Address sp = regs_.r[sp_reg];
    const bool writes = instruction.stores() && (instruction.op != Op::StoreExclusive || regs_.exclusive);
    const auto error = perform_transfer(instruction, address, regs_, port_);
    if (writes && !error) {
        note_access(instruction, address);
    }
    if (error && ((state_.ccr & State::bfhfnmign) == 0 || nvic_.execution_priority() >= 0)) {
        return fault(FaultKind::Data, instruction, *error);
    }
    if (regs_.r[sp_reg] != sp && regs_.r[sp_reg] < regs_.stack_limit) {
        regs_.r[sp_reg] = sp;
        return stack_overflow(instruction);
    }
    if (instruction.flow == Flow::Straight || error) {
        return ledger_.retire(instruction, outcome, instruction.end());
    }
    branch_exchange(instruction, outcome, std::exchange(regs_.r[pc_reg], instruction.address));
}

bool Interpreter::may_access_private_bus(Address address) const {
    return state_.privileged() || Itm::stimulus_ports.contains(address) ||
           (address == Scb::stir_address && (state_.ccr & State::usersetmpend) != 0);
}

void Interpreter::branch_exchange(const Instruction& instruction, const Outcome& outcome, std::uint32_t target) {
    if (returns_from_exception(instruction, target, regs_)) {
        ledger_.retire_exception_return(instruction, outcome);
        return exceptions_.leave(instruction.address, target);
    }
    ledger_.retire(instruction, outcome, target & ~1U);
    if ((target & 1U) == 0) {
        regs_.thumb = false;
        even_branch_ = instruction.address;
        machine_.scheduler().request_attention();
    }
}

void Interpreter::leave_thumb_state() {
    const Address pc = regs_.r[pc_reg];
    exceptions_.take_fault({FaultKind::InvalidState, std::exchange(even_branch_, std::nullopt).value_or(pc), pc});
}

void Interpreter::stack_overflow(const Instruction& instruction) {
    fault(FaultKind::StackLimit, instruction, regs_.stack_limit);
}

bool Interpreter::run_errand(Errand& errand, Address address, std::uint32_t& value, Cycles end) {
    const Instruction& i = errand.instruction;
    if (i.transfers() ? !can_reach(errand, address)
                      : changes_masks(i) && raises_priority(i, value) != errand.facts.raises_priority) {
        return false;
    }
    machine_.scheduler().advance(end - machine_.now());
    if (i.op == Op::Store) {
        port_.write(*errand.known, value);
    } else if (i.transfers()) {
        value = extended(i, port_.read(*errand.known));
    } else if (i.op == Op::Mrs) {
        value = state_.move_from(i.imm);
    } else {
        write_masks(i, value);
        exceptions_.masks_changed(i.address);
    }
    return true;
}

bool Interpreter::can_reach(Errand& errand, Address address) const {
    const Instruction& i = errand.instruction;
    std::optional<DataPort::DeviceRegister>& known = errand.known;
    if (!known || known->address != address) {
        known = port_.device_register(address, transfer_width(i));
        if (!known || private_peripheral_bus.contains(address) != errand.facts.private_bus ||
            machine_.watches(data_access(i, known->unit())) ||
            (!i.stores() && waits_.reviews_loads_of(known->unit()))) {
            known.reset();
            return false;
        }
    }
    return !errand.facts.private_bus || may_access_private_bus(address);
}

void Interpreter::write_masks(const Instruction& instruction, std::uint32_t value) {
    // The handlers of HardFault and NMI cannot set FAULTMASK.
    const bool may_be_set = state_.faultmask || nvic_.execution_priority() >= 0;
    if (instruction.op == Op::Msr) {
        state_.move_to(instruction.imm, instruction.amount, value);
    } else {
        state_.change_masks(instruction.imm);
    }
    state_.faultmask = state_.faultmask && may_be_set;
}

bool Interpreter::raises_priority(const Instruction& instruction, std::uint32_t value) {
    const std::tuple masks{state_.primask, state_.faultmask, state_.basepri};
    const int before = nvic_.execution_priority();
    write_masks(instruction, value);
    const bool raises = nvic_.execution_priority() < before;
    std::tie(state_.primask, state_.faultmask, state_.basepri) = masks;
    return raises;
}

void Interpreter::write_special(const Instruction& instruction) {
    const std::uint32_t value = instruction.op == Op::Msr ? regs_.r[instruction.n] : 0;
    if (changes_masks(instruction)) {
        const Facts facts{.raises_priority = raises_priority(instruction, value)};
        ledger_.advance_to_access(instruction, facts);
        write_masks(instruction, value);
        exceptions_.masks_changed(instruction.address);
        return ledger_.retire(instruction, {facts}, instruction.end());
    }
    const Address sp = regs_.r[sp_reg];
    state_.move_to(instruction.imm, instruction.amount, value);
    if (regs_.r[sp_reg] != sp) {
        machine_.record_counters();
        machine_.trace().record({.cycle = machine_.now(),
                                 .to = instruction.address,
                                 .link = machine_.task_probe(regs_.r[sp_reg]),
                                 .sp = regs_.r[sp_reg],
                                 .kind = TraceKind::StackLoad,
                                 .number = 1});
    }
    retire(instruction);
}

void Interpreter::wait(const Instruction& instruction) {
    retire(instruction);
    if (instruction.op == Op::Wfi || !std::exchange(state_.event, false)) {
        state_.sleep = instruction.op == Op::Wfi ? Sleep::UntilInterrupt : Sleep::UntilEvent;
        machine_.scheduler().request_attention();
    }
}

void Interpreter::breakpoint(const Instruction& instruction) {
    if (instruction.imm == Semihosting::breakpoint_number) {
        regs_.r[0] = semihosting_.call(instruction.address, regs_.r[0], regs_.r[1]);
        // Firmware that has exited does not fall through into whatever follows.
        ledger_.retire(instruction, {}, exit() ? instruction.address : instruction.end());
        regs_.it = exit() ? ItState{} : regs_.it;
    } else {
        retire(instruction);
        halts_.stop({.reason = StopReason::Breakpoint,
                     .address = instruction.address,
                     .message = fmt::format("the firmware executed BKPT #{}", instruction.imm)});
    }
}

/// Only an interrupt can end a branch to itself, so its passes up to the next event are booked in one step.
void Interpreter::spin(const Instruction& instruction) {
    Scheduler& scheduler = machine_.scheduler();
    const auto run_passes = [&](int count) {
        for (; count != 0 && scheduler.now() < scheduler.deadline(); --count) {
            ledger_.retire(instruction, {}, instruction.address);
        }
        return count == 0;
    };
    ledger_.retire(instruction, {}, instruction.address);
    // The first passes fill caches; then two make a round, in case they issue together.
    if (instruction.it.active() || halts_.stop_if_stuck(false) || machine_.mark_at(instruction.address) != nullptr ||
        !run_passes(3)) {
        return;
    }
    const InstructionCost before = ledger_.cost_at(instruction.address);
    const Counters counted = ledger_.counters();
    const TimingState pipeline = ledger_.state();
    if (!run_passes(2) || ledger_.state() != pipeline || scheduler.now() >= scheduler.deadline()) {
        return;
    }
    InstructionCost& cost = ledger_.cost_at(instruction.address);
    const InstructionCost round = cost - before;
    const Cycles length = std::max<Cycles>(round.cycles.total(), 1);
    const std::uint64_t rounds = (scheduler.deadline() - scheduler.now() - 1) / length;
    cost.add(round, rounds);
    ledger_.counters().add(ledger_.counters() - counted, rounds);
    scheduler.advance(length * rounds);
}

/// Spends the cost in pieces, so that interrupts pre-empt a stub as they would the function.
void Interpreter::run_stub(const Instruction& instruction) {
    const Stub& stub = *std::ranges::find(machine_.spec().stubs, instruction.address, &Stub::entry);
    const Scheduler& scheduler = machine_.scheduler();
    const auto call = stub_progress_.try_emplace(regs_.r[sp_reg]).first;
    if (call->second < stub.cost) {
        const Cycles room = std::max(scheduler.deadline(), scheduler.now() + 1) - scheduler.now();
        const Cycles piece = std::min(stub.cost - call->second, room);
        call->second += piece;
        return ledger_.charge(instruction.address, Cause::Execution, piece);
    }
    stub_progress_.erase(call);
    regs_.r[0] = stub.result;
    branch_exchange(instruction, {}, regs_.r[lr_reg]);
}

} // namespace everycycle::sim::cortex_m
