#include "cortex_m/timing/memory_waits.hpp"

#include <algorithm>
#include <bit>

namespace everycycle::sim::cortex_m {

namespace {

struct SavedFlashPort {
    std::uint32_t busy : 16 = 0;
    std::uint32_t ahead : 1 = 0;
    /// Counted from `line_bias` lines before the next instruction's; 0 for none.
    std::uint32_t line : 15 = 0;
};
constexpr std::uint32_t line_bias = 2;
/// A full fetch queue reaches four of the shortest lines ahead.
constexpr std::uint32_t last_near_line = line_bias + 4;

} // namespace

FlashPort::FlashPort(const FlashSpec& flash, std::uint32_t saved, Address near) : flash_(flash) {
    const auto state = std::bit_cast<SavedFlashPort>(saved);
    array_ = {.busy = state.busy, .ahead = state.ahead != 0};
    if (state.line != 0) {
        line_ = line_of(near) + state.line - line_bias;
    }
}

std::uint32_t FlashPort::saved(Address near) const {
    const std::uint32_t line = line_ ? *line_ + line_bias - line_of(near) : 0;
    return std::bit_cast<std::uint32_t>(
        SavedFlashPort{.busy = array_.busy, .ahead = array_.ahead, .line = line <= last_near_line ? line : 0});
}

unsigned FlashPort::fetch(Address address) {
    const std::uint32_t line = line_of(address);
    if (flash_.wait_states == 0 || line_ == line) {
        return 0;
    }
    const unsigned wait = array_.fetch(flash_, line_ == line - 1);
    line_ = line;
    array_.prefetch(flash_);
    return wait;
}

unsigned FlashPort::read(unsigned bytes) {
    if (flash_.wait_states == 0) {
        return 0;
    }
    const unsigned further_lines = line_of(bytes - 1);
    const unsigned wait = array_.read(flash_) + further_lines * flash_.wait_states;
    for (unsigned line = 0; line < further_lines; ++line) {
        array_.read(flash_);
    }
    return wait;
}

std::uint32_t FlashPort::line_of(Address address) const { return address >> std::countr_zero(flash_.line_bytes); }

MemoryWaits::MemoryWaits(const FlashSpec& flash, std::span<const Memory> memories)
    : flash_(flash), memories_(memories.begin(), memories.end()) {
    if (flash.instruction_cache_lines > 0) {
        flash_.wait_states = 0;
    }
    has_waits_ = flash_.wait_states > 0 || std::ranges::any_of(memories, &Memory::wait_states);
}

const Memory& MemoryWaits::memory_at(Address address) const {
    static constexpr Memory nothing{.bank = 0xFF};
    const auto found = std::ranges::find_if(memories_, [&](const Memory& one) { return one.range.contains(address); });
    return found == memories_.end() ? nothing : *found;
}

unsigned MemoryWaits::add_data_waits(ByCause<std::uint16_t>& cycles, FlashPort& port, const Instruction& instruction,
                                     const Facts& facts) {
    if (!facts.executed || !instruction.transfers() || facts.memory == nullptr) {
        return 0;
    }
    if (facts.memory->kind == MemoryKind::Flash) {
        const unsigned wait = instruction.stores() ? 0 : port.read(instruction.size);
        charge(cycles, Cause::FlashWait, wait);
        return wait;
    }
    const unsigned wait = (words_of(instruction) + split_transfers(instruction, facts)) * facts.memory->wait_states;
    charge(cycles, Cause::LoadStore, wait);
    return wait;
}

void MemoryWaits::add_waits(Step& step, TimingState before, const Instruction& instruction, const Facts& facts,
                            const Instruction& next) const {
    if (!has_waits_) {
        return;
    }
    FlashPort port(flash_, before.flash, instruction.address);
    const auto fetch = [&](Address address, bool new_word, Cause ram_cause) {
        const Memory& memory = memory_at(address);
        if (memory.kind == MemoryKind::Flash) {
            const unsigned wait = port.fetch(address);
            charge(step.cycles, Cause::FlashWait, wait);
            port.elapse(wait);
        } else if (new_word) {
            charge(step.cycles, ram_cause, memory.wait_states);
        }
    };
    const Cycles own_cycles = step.cycles.total();
    fetch(instruction.end() - 2, instruction.wide() || instruction.address % 4 == 0, Cause::Interlock);
    // A transfer forms its address in its first cycle.
    const Cycles before_data = std::min<Cycles>(own_cycles, 1);
    port.elapse(before_data);
    port.elapse(own_cycles - before_data + add_data_waits(step.cycles, port, instruction, facts));
    if (facts.executed && instruction.flow != Flow::Straight && next.op != Op::FetchFault) {
        fetch(next.address, next.address % 4 != 0, Cause::BranchRefill);
        fetch(next.end() - 2, false, Cause::BranchRefill);
    }
    step.state.flash = port.saved(next.address);
}

} // namespace everycycle::sim::cortex_m
