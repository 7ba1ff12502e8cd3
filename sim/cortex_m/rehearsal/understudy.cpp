#include "cortex_m/rehearsal/understudy.hpp"

#include "cortex_m/rehearsal/alu.hpp"
#include "cortex_m/transfer.hpp"
#include "semihosting/semihosting.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

namespace {

bool is_conditional_branch(const Instruction& instruction) {
    return instruction.op == Op::Cbz || instruction.op == Op::Cbnz ||
           (instruction.flow != Flow::Straight && instruction.condition != Condition::Always);
}

bool is_semihosting_call(const Instruction& instruction) {
    return instruction.op == Op::Bkpt && instruction.imm == Semihosting::breakpoint_number;
}

bool is_rehearsed_exactly(const Instruction& instruction) {
    return instruction.op != Op::Stub && is_computed_exactly(instruction) &&
           (instruction.op <= Op::Isb || instruction.op == Op::Mrs);
}

} // namespace

Understudy::Understudy(const Stage& stage, std::optional<Wait> polled)
    : sim::Understudy(stage.unmodelled, polled), stage_(stage), regs_(stage.state.regs) {}

bool Understudy::is_at_start(bool polls) const {
    const Registers& start = stage_.state.regs;
    if (pc() != start.r[pc_reg]) {
        return false;
    }
    const Instruction& read = stage_.ledger.fetch(pc(), regs_.it);
    return !polls || !read.transfers() || transfer_address(read, regs_) == transfer_address(read, start);
}

std::optional<Rehearsal::End> Understudy::execute(Rehearsal::Step& step) {
    const Instruction instruction = stage_.ledger.fetch(pc(), regs_.it);
    const bool passed = passes(instruction);
    const auto next = passed ? perform(instruction, step) : instruction.end();
    if (!next) {
        step = {instruction.address};
        return is_semihosting_call(instruction) ? Rehearsal::End::Away
               : instruction.spins()            ? end_of_spin(state_.primask)
                                                : Rehearsal::End::Failure;
    }
    regs_.r[pc_reg] = *next & ~1U;
    regs_.it = instruction.it_after();
    if (is_conditional_branch(instruction)) {
        step.kind = Rehearsal::Kind::ConditionalBranch;
    }
    if (passed && instruction.flow == Flow::Call) {
        regs_.r[lr_reg] = instruction.end() | 1U;
        note_call(instruction.end());
    } else if (passed && instruction.flow == Flow::Return) {
        // BX to a register other than LR is a tail call, unless it goes to the return address.
        note_return(instruction.op == Op::Bx && instruction.m != lr_reg);
    }
    return pc() >= 0xF000'0000 ? std::optional{Rehearsal::End::Away} : std::nullopt;
}

/// Returns the address of the next instruction.
std::optional<Address> Understudy::perform(const Instruction& instruction, Rehearsal::Step& step) {
    const Op op = instruction.op;
    if (op <= Op::FetchFault ||
        (op == Op::Bkpt && (!is_semihosting_call(instruction) || Semihosting::exits(regs_.r[0]))) ||
        instruction.spins()) {
        return std::nullopt;
    }
    if (!is_rehearsed_exactly(instruction)) {
        note_inexact();
    }
    if (op >= Op::B && op <= Op::Blx) {
        return instruction.interworks() ? regs_.r[instruction.m] : instruction.imm;
    }
    if (op == Op::Stub) {
        regs_.r[0] = std::ranges::find(stage_.stubs, instruction.address, &Stub::entry)->result;
        return regs_.r[lr_reg];
    }
    if (instruction.transfers()) {
        step.accessed = transfer_address(instruction, regs_);
        if (perform_transfer(instruction, step.accessed, regs_, *this)) {
            return std::nullopt;
        }
    } else if (op == Op::Wfi || op == Op::Wfe) {
        step.kind = Rehearsal::Kind::Sleep;
    } else if (op == Op::Cps) {
        state_.change_masks(instruction.imm);
    } else if (op == Op::Msr) {
        state_.move_to(instruction.imm, instruction.amount, regs_.r[instruction.n]);
    } else if (op == Op::Mrs) {
        regs_.r[instruction.d] = state_.move_from(instruction.imm);
    } else if (op < Op::Load) {
        step = compute(instruction, regs_);
    }
    return instruction.flow == Flow::Straight ? instruction.end() : regs_.r[pc_reg];
}

bool Understudy::passes(const Instruction& instruction) {
    const bool holds = passes_condition(instruction, regs_);
    return is_conditional_branch(instruction) ? steer(instruction.address, holds) : holds;
}

void Understudy::keep_short_cut(Address link) {
    short_cut_ = regs_;
    short_cut_.r[0] = 0;
    short_cut_.r[pc_reg] = link;
}

std::optional<std::uint32_t> Understudy::read(Address address, Width width) {
    const auto bit = stage_.port.bit_at(address, width);
    const auto value = read_data(bit ? bit->unit : address, width);
    return bit && value ? bit->from(*value) : value;
}

bool Understudy::write(Address address, Width width, std::uint32_t value) {
    const auto bit = stage_.port.bit_at(address, width);
    return bit ? write_data(bit->unit, width, bit->into(load(bit->unit, width).value_or(0), value))
               : write_data(address, width, value);
}

} // namespace everycycle::sim::cortex_m
