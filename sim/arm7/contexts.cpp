#include "arm7/contexts.hpp"

#include <utility>

namespace everycycle::sim::arm7 {

namespace {

/// A change of stack that no transfer follows within so many instructions is taken as it stands.
constexpr unsigned longest_settling = 64;
constexpr Address largest_context = 128;
constexpr std::size_t deepest_nest = 256;
/// A handler that moves its SP by no more than this stays on its stack.
constexpr Address largest_adjustment = 256;

} // namespace

void Contexts::reset() {
    levels_.clear();
    change_.reset();
    fault_.reset();
    masked_ = was_enabled_ = false;
    cpu_.sp_bias = 0;
    record(TraceKind::Reset);
}

void Contexts::relocate(bool pc_moved) {
    if (pc_moved) {
        fault_.reset();
        settle();
        record(TraceKind::Relocate);
    }
    note_mask(cpu_.pc());
}

void Contexts::record(const TraceEvent& event) {
    machine_.trace().record(event);
    if (log != nullptr) {
        log->push_back(event);
    }
}

void Contexts::record(TraceKind kind, Address link) {
    record({.cycle = machine_.now(), .to = cpu_.pc(), .link = link, .sp = cpu_.traced_sp(), .kind = kind});
}

void Contexts::before_entry(Exception exception, unsigned number, std::optional<Stop> fault) {
    settle();
    const auto earlier = std::ranges::find(levels_, number, &Level::number);
    const bool is_call = earlier != levels_.end() && exception == Exception::Swi &&
                         cpu_.regs.mode == Mode::Supervisor && levels_.size() < deepest_nest;
    if (!is_call) {
        // An earlier pass of this handler has been left for good.
        levels_.erase(earlier, levels_.end());
    }
    levels_.push_back({number, cpu_.pc(), cpu_.traced_sp(), cpu_.sp_bias, cpu_.regs.bank(), is_call});
    if (fault && !fault_) {
        fault_ = {std::move(*fault), machine_.now()};
        fault_depth_ = levels_.size();
    }
}

void Contexts::after_entry(Cycles latency) {
    const Level& level = levels_.back();
    if (level.is_call) {
        return record(TraceKind::Call, level.pc);
    }
    cpu_.sp_bias = 0;
    machine_.record_counters();
    machine_.note_entry(level.number);
    TraceEvent event{machine_.now(),
                     cpu_.pc(),
                     level.pc,
                     level.traced_sp,
                     TraceKind::ExceptionEntry,
                     static_cast<std::uint16_t>(level.number)};
    record(event);
    event.kind = TraceKind::ExceptionLatency;
    event.to = level.traced_sp - (levels_.size() == 1 ? saved_bytes_[level.number] : 0);
    event.link = std::min<Cycles>(latency, std::numeric_limits<Address>::max());
    event.sp = cpu_.traced_sp();
    record(event);
}

void Contexts::note_stack(const Instruction& instruction, Address sp_before, std::size_t bank_before) {
    const Address sp = cpu_.regs.r[sp_reg];
    const bool same_bank = cpu_.regs.bank() == bank_before;
    if (same_bank && (sp == sp_before || !instruction.may_change_stack())) {
        return;
    }
    if (!change_) {
        change_ = {.sp_before = sp_before, .bank_before = bank_before, .is_first = cpu_.regs.r[lr_reg] == 0};
    }
    change_->instruction = instruction.address;
    change_->steps = 0;
    if (!levels_.empty() && (!same_bank || sp - sp_before + largest_adjustment > 2 * largest_adjustment)) {
        cpu_.sp_bias += sp_before - sp;
    }
    if (!levels_.empty() && same_bank && bank_before == levels_.back().bank) {
        change_->replaces_interrupted_stack = true;
    }
}

void Contexts::note_user_bank() {
    if (levels_.size() == 1 && !change_) {
        change_ = StackChange{};
    }
}

void Contexts::note_store(Address address) {
    if (change_ && levels_.size() == 1 && levels_.back().traced_sp - address <= largest_context) {
        Address& saved = saved_bytes_[levels_.back().number];
        saved = std::max(saved, levels_.back().traced_sp - address);
    }
}

/// Returns whether a stack has been set up.
bool Contexts::settle() {
    const std::optional<StackChange> change = std::exchange(change_, std::nullopt);
    const Address sp = cpu_.regs.r[sp_reg];
    if (!change || !levels_.empty() || sp == change->sp_before) {
        return false;
    }
    const bool sets_up = cpu_.regs.bank() != change->bank_before || change->is_first;
    record({machine_.now(), change->instruction, machine_.task_probe(sp), sp, TraceKind::StackLoad,
            static_cast<std::uint16_t>(sets_up ? 1 : 0)});
    return sets_up;
}

bool Contexts::follows_call(Address address) const {
    return cpu_.space.instruction_at(address - 4, cpu_.regs.thumb).flow == Flow::Call;
}

void Contexts::note_transfer(const Site& site, bool taken) {
    const Instruction& instruction = site.instruction;
    const Flow flow = taken ? instruction.flow : Flow::Straight;
    if (flow <= Flow::Jump && site.cell.contains(cpu_.pc())) {
        if (change_ && ++change_->steps > longest_settling) {
            settle();
        }
        return;
    }
    if (taken && ends_handler(instruction)) {
        return leave(instruction);
    }
    // Start-up code sets its stacks up, and goes on to the C library through a register.
    if (settle() && flow == Flow::Return && !instruction.transfers() && !follows_call(cpu_.pc())) {
        return record(TraceKind::Jump);
    }
    switch (flow) {
    case Flow::Straight: return record(TraceKind::FallThrough);
    case Flow::Jump: return record(TraceKind::Jump);
    case Flow::Call: return record(TraceKind::Call, cpu_.regs.r[lr_reg] & ~1U);
    default: return record(TraceKind::Return);
    }
}

bool Contexts::ends_handler(const Instruction& instruction) const {
    if (levels_.empty() || instruction.flow < Flow::Return) {
        return false;
    }
    // A handler that has gone back to the interrupted mode by MSR leaves by a plain return.
    const Level& level = levels_.back();
    return instruction.flow == Flow::ExceptionReturn ||
           (change_ && !level.is_call &&
            (cpu_.pc() == level.pc ||
             (change_->replaces_interrupted_stack && cpu_.regs.bank() == level.bank && cpu_.regs.bank() == 0)));
}

void Contexts::leave(const Instruction& instruction) {
    const Level level = levels_.back();
    levels_.pop_back();
    change_.reset();
    cpu_.sp_bias = level.sp_bias;
    if (levels_.size() < fault_depth_) {
        fault_.reset();
    }
    if (level.is_call) {
        return record(TraceKind::Return);
    }
    const Address sp = cpu_.traced_sp();
    const bool on_another_stack = levels_.empty() && sp != level.traced_sp;
    if (on_another_stack) {
        record({machine_.now(), instruction.address, 0, sp, TraceKind::StackLoad, 1});
    }
    machine_.record_counters();
    record(TraceKind::ExceptionExit, on_another_stack ? machine_.task_probe(sp) : 0);
    note_mask(instruction.address);
}

/// A handler runs with IRQ masked as a matter of course, so only thread code counts.
void Contexts::note_mask(Address instruction) {
    if (!levels_.empty()) {
        return;
    }
    was_enabled_ = was_enabled_ || !cpu_.regs.irq_masked;
    if (was_enabled_ && std::exchange(masked_, cpu_.regs.irq_masked) != cpu_.regs.irq_masked) {
        record(masked_ ? TraceKind::Mask : TraceKind::Unmask, instruction);
    }
}

} // namespace everycycle::sim::arm7
