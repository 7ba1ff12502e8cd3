#include "cortex_m/rehearsal/understudy.hpp"

#include "cortex_m/rehearsal/alu.hpp"
#include "cortex_m/semihosting/semihosting.hpp"
#include "cortex_m/transfer.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

namespace {

/// A branch that has run this often in one pass belongs to a delay or to another wait.
constexpr unsigned runs_of_an_inner_loop = 40;
/// What lies within this many bytes above the SP is taken for locals.
constexpr Address reach_of_locals = 256;
/// A call that takes more steps is taken for a delay, or for work that has no bearing on the wait.
constexpr unsigned longest_detour = 150;

bool is_conditional_branch(const Instruction& instruction) {
    return instruction.op == Op::Cbz || instruction.op == Op::Cbnz ||
           (instruction.flow != Flow::Straight && instruction.condition != Condition::Always);
}

bool is_semihosting_call(const Instruction& instruction) {
    return instruction.op == Op::Bkpt && instruction.imm == Semihosting::breakpoint_number;
}

bool is_rehearsed_exactly(const Instruction& instruction) {
    using enum TimingClass;
    const TimingClass timing = instruction.timing;
    return instruction.op != Op::Stub && timing != Saturate && timing != Simd && timing != DspMultiply &&
           (instruction.op <= Op::Isb || instruction.op == Op::Mrs);
}

} // namespace

Understudy::Understudy(const Stage& stage, std::optional<Wait> polled)
    : stage_(stage), polled_(polled), regs_(stage.state.regs) {}

Rehearsal Understudy::run(std::size_t most_steps) {
    entered_.clear();
    left_.clear();
    detour_.reset();
    branch_counts_.clear();
    Rehearsal rehearsal;
    rehearsal.steps.reserve(std::min<std::size_t>(most_steps, 256));
    while (rehearsal.steps.size() < most_steps) {
        const Instruction instruction = stage_.ledger.fetch(regs_.r[pc_reg], regs_.it);
        const auto step = execute(instruction);
        rehearsal.steps.push_back(step.value_or(Rehearsal::Step{instruction.address}));
        if (!step) {
            rehearsal.end = end_at(instruction);
            break;
        }
        if (regs_.r[pc_reg] >= 0xF000'0000) {
            break;
        }
        if (is_back()) {
            rehearsal.end = Rehearsal::End::Back;
            break;
        }
    }
    rehearsal.returns = left_.size();
    rehearsal.shortened = shortened_;
    return rehearsal;
}

Rehearsal::End Understudy::end_at(const Instruction& last) const {
    // After a short cut, it may be somewhere that the firmware never gets to.
    if (shortened_ || is_semihosting_call(last)) {
        return Rehearsal::End::Away;
    }
    return last.spins() && entered_.empty() && !state_.primask ? Rehearsal::End::DeadEnd : Rehearsal::End::Failure;
}

bool Understudy::is_back() const {
    const Registers& start = stage_.state.regs;
    if (regs_.r[pc_reg] != start.r[pc_reg] ||
        !std::equal(entered_.begin(), entered_.end(), left_.rbegin(), left_.rend())) {
        return false;
    }
    const Instruction& read = stage_.ledger.fetch(regs_.r[pc_reg], regs_.it);
    return !polled_ || !read.transfers() || transfer_address(read, regs_) == transfer_address(read, start);
}

std::optional<Rehearsal::Step> Understudy::execute(const Instruction& instruction) {
    Rehearsal::Step step{instruction.address};
    const bool passed = passes(instruction);
    const auto next = passed ? perform(instruction, step) : instruction.end();
    if (!next) {
        return std::nullopt;
    }
    regs_.r[pc_reg] = *next & ~1U;
    regs_.it = instruction.it_after();
    if (is_conditional_branch(instruction)) {
        step.kind = Rehearsal::Kind::ConditionalBranch;
    }
    if (passed) {
        follow_call_or_return(instruction);
    }
    limit_detour();
    return step;
}

/// Returns the address of the next instruction.
std::optional<Address> Understudy::perform(const Instruction& instruction, Rehearsal::Step& step) {
    const Op op = instruction.op;
    if (op <= Op::FetchFault ||
        (op == Op::Bkpt && (!is_semihosting_call(instruction) || Semihosting::exits(regs_.r[0]))) ||
        instruction.spins()) {
        return std::nullopt;
    }
    exact_ = exact_ && is_rehearsed_exactly(instruction);
    if (op >= Op::B && op <= Op::Blx) {
        return instruction.interworks() ? regs_.r[instruction.m] : instruction.imm;
    }
    if (op == Op::Stub) {
        regs_.r[0] = std::ranges::find(stage_.stubs, instruction.address, &Stub::entry)->result;
        return regs_.r[lr_reg];
    }
    if (instruction.transfers()) {
        access_ = Rehearsal::Kind::Plain;
        step.accessed = transfer_address(instruction, regs_);
        if (perform_transfer(instruction, step.accessed, regs_, *this)) {
            return std::nullopt;
        }
        step.kind = access_;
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
    bool holds = regs_.holds(instruction.condition);
    if (instruction.op == Op::Cbz || instruction.op == Op::Cbnz) {
        holds = (regs_.r[instruction.n] == 0) == (instruction.op == Op::Cbz);
    }
    if (detour_ || !is_conditional_branch(instruction)) {
        return holds;
    }
    // Turning an inner loop's branch the other way ends the loop. It is then given only a few passes more.
    if (unsigned& count = branch_counts_[instruction.address]; ++count > runs_of_an_inner_loop) {
        count -= 3;
        shortened_ = true;
        return !holds;
    }
    return holds;
}

void Understudy::follow_call_or_return(const Instruction& instruction) {
    const Address next = regs_.r[pc_reg];
    if (instruction.flow == Flow::Call) {
        regs_.r[lr_reg] = instruction.end() | 1U;
        if (!detour_ && std::ranges::find(left_, instruction.end()) == left_.end()) {
            detour_ = {regs_, entered_.size()};
            detour_->after.r[0] = 0;
            detour_->after.r[pc_reg] = instruction.end();
        }
        entered_.push_back(instruction.end());
    } else if (instruction.flow == Flow::Return) {
        // BX to a register other than LR is a tail call, unless it goes to the return address.
        const bool may_be_tail_call = instruction.op == Op::Bx && instruction.m != lr_reg;
        if (!entered_.empty() && (!may_be_tail_call || entered_.back() == next)) {
            entered_.pop_back();
        } else if (!may_be_tail_call) {
            left_.push_back(next);
        }
    }
}

void Understudy::limit_detour() {
    if (detour_ && ++detour_->steps > longest_detour && entered_.size() > detour_->depth) {
        regs_ = detour_->after;
        entered_.resize(detour_->depth);
        shortened_ = true;
    }
    if (detour_ && entered_.size() <= detour_->depth) {
        detour_.reset();
    }
}

std::optional<std::uint32_t> Understudy::read(Address address, Width width) {
    const auto bit = stage_.port.bit_at(address, width);
    address = bit ? bit->unit : address;
    const auto value = load(address, width);
    if (const Memory* memory = stage_.port.memory_at(address)) {
        read_ram_ = read_ram_ || memory->kind == MemoryKind::Ram;
        if (memory->kind == MemoryKind::Ram && address - regs_.r[sp_reg] >= reach_of_locals) {
            access_ = Rehearsal::Kind::VariableRead;
        }
    } else {
        access_ = polled_ && address / 4 == polled_->address / 4 ? Rehearsal::Kind::Poll : Rehearsal::Kind::DeviceRead;
        if (stage_.unmodelled.answers(address)) {
            unmodelled_read_ = {regs_.r[pc_reg], address, width, value.value_or(0)};
        } else {
            exact_ = false;
        }
    }
    return bit && value ? bit->from(*value) : value;
}

bool Understudy::write(Address address, Width width, std::uint32_t value) {
    const auto bit = stage_.port.bit_at(address, width);
    address = bit ? bit->unit : address;
    const auto old = load(address, width);
    const Memory* memory = stage_.port.memory_at(address);
    if (memory == nullptr) {
        access_ = Rehearsal::Kind::DeviceWrite;
        exact_ = false;
    }
    if (old && (memory != nullptr ? memory->kind == MemoryKind::Ram : stage_.unmodelled.answers(address))) {
        store(address, width, bit ? bit->into(*old, value) : value);
    }
    return old.has_value();
}

std::optional<std::uint32_t> Understudy::word_at(Address aligned) const {
    const auto stored = std::ranges::find(words_, aligned, &Word::address);
    return stored != words_.end() ? stored->value : stage_.port.peek(aligned, Width::Word);
}

std::optional<std::uint32_t> Understudy::load(Address address, Width width) const {
    const bool straddles = address % 4 + static_cast<unsigned>(width) > 4;
    if (stage_.port.memory_at(address) == nullptr && !stage_.unmodelled.answers(address)) {
        return stage_.port.peek(address, width);
    }
    const auto low = word_at(address & ~3U);
    const std::uint64_t high = straddles ? word_at((address & ~3U) + 4).value_or(0) : 0;
    return low ? std::optional<std::uint32_t>{(high << 32 | *low) >> address % 4 * 8 & mask_of(width)} : std::nullopt;
}

void Understudy::store(Address address, Width width, std::uint32_t value) {
    std::uint64_t mask = std::uint64_t{mask_of(width)} << address % 4 * 8;
    std::uint64_t bits = std::uint64_t{value} << address % 4 * 8;
    for (Address aligned = address & ~3U; mask != 0; aligned += 4, mask >>= 32, bits >>= 32) {
        auto word = std::ranges::find(words_, aligned, &Word::address);
        if (word == words_.end()) {
            word = words_.insert(word, {aligned, stage_.port.peek(aligned, Width::Word).value_or(0)});
        }
        word->value = (word->value & ~mask) | (bits & mask);
    }
}

bool Understudy::is_steady() const {
    return exact_ && !shortened_ && regs_ == stage_.state.regs && std::ranges::all_of(words_, [this](const Word& word) {
               return stage_.port.peek(word.address, Width::Word) == word.value;
           });
}

} // namespace everycycle::sim::cortex_m
