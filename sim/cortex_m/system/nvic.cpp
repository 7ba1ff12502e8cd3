#include "cortex_m/system/nvic.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace everycycle::sim::cortex_m {

namespace {

namespace nvic {
constexpr Address ictr = 0x004, actlr = 0x008, iser = 0x100, icer = 0x180, ispr = 0x200, icpr = 0x280, iabr = 0x300,
                  ipr = 0x400;
/// Each of ISER to IABR is an array of this many bytes.
constexpr Address bank_size = 0x80;
constexpr unsigned most_interrupts = 496;

constexpr unsigned first_of(Address offset) { return exception::first_irq + offset % bank_size * 8; }

/// It is mostly the last, if it is there at all.
void remove(std::vector<std::uint16_t>& numbers, unsigned number) {
    if (!numbers.empty() && numbers.back() == number) [[likely]] {
        numbers.pop_back();
    } else {
        std::erase(numbers, number);
    }
}
} // namespace nvic

} // namespace

std::string exception::name(unsigned number) {
    switch (number) {
    case nmi: return "NMI";
    case hard_fault: return "HardFault";
    case mem_manage: return "MemManage";
    case bus_fault: return "BusFault";
    case usage_fault: return "UsageFault";
    case sv_call: return "SVCall";
    case debug_monitor: return "DebugMonitor";
    case pend_sv: return "PendSV";
    case sys_tick: return "SysTick";
    default:
        return number < first_irq ? fmt::format("exception {}", number) : fmt::format("IRQ {}", number - first_irq);
    }
}

Nvic::Nvic(Scheduler& scheduler, State& state, unsigned interrupts)
    : scheduler_(scheduler), state_(state),
      sources_(exception::first_irq + std::min(interrupts, nvic::most_interrupts)), drivers_(sources_.size()) {}

void Nvic::reset() {
    using namespace exception;
    std::ranges::fill(sources_, Source{});
    for (const unsigned number : {nmi, hard_fault, sv_call, debug_monitor, pend_sv, sys_tick}) {
        sources_[number].enabled = true;
    }
    sources_[0].priority = thread_priority;
    sources_[nmi].priority = -2;
    sources_[hard_fault].priority = -1;
    pending_.clear();
    active_.clear();
    prigroup_ = 0;
    actlr_ = 0;
    arbitrate();
}

void Nvic::set_line(unsigned number, bool asserted) {
    if (number >= size()) {
        return;
    }
    drivers_[number] = Driver::Device;
    if (!std::exchange(sources_[number].asserted, asserted) && asserted) {
        set_pending(number, true);
    }
}

void Nvic::set_pending(unsigned number, bool pending) {
    if (number >= size()) {
        return;
    }
    Source& source = sources_[number];
    if (source.pending == pending || (!pending && source.asserted && !source.active)) {
        return;
    }
    source.pending = pending;
    if (pending) {
        drivers_[number] = std::max(drivers_[number], Driver::Software);
        source.requested_at = scheduler_.cause_time();
        pending_.push_back(number);
        state_.event = state_.event || (state_.scr & State::sevonpend) != 0;
    } else {
        nvic::remove(pending_, number);
    }
    find_most_urgent();
    masks_changed();
}

void Nvic::set_enabled(unsigned number, bool enabled) {
    if (number < size() && std::exchange(sources_[number].enabled, enabled) != enabled) {
        // The time that it spent disabled is no latency.
        sources_[number].requested_at = scheduler_.now();
        arbitrate();
    }
}

std::uint32_t Nvic::priorities(unsigned number) const {
    std::uint32_t value = 0;
    for (unsigned lane = 0; lane < 4 && number + lane < size(); ++lane) {
        value |= static_cast<std::uint32_t>(sources_[number + lane].priority) << lane * 8;
    }
    return value;
}

void Nvic::set_priorities(unsigned number, WordWrite write) {
    const std::uint32_t value = write.over(priorities(number));
    for (unsigned lane = 0; lane < 4 && number + lane < size(); ++lane) {
        sources_[number + lane].priority = static_cast<std::int16_t>(value >> lane * 8 & state_.priority_mask);
    }
    arbitrate();
}

void Nvic::set_prigroup(unsigned prigroup) {
    prigroup_ = prigroup;
    arbitrate();
}

void Nvic::activate(unsigned number) {
    Source& source = sources_[number];
    source.pending = false;
    nvic::remove(pending_, number);
    if (!std::exchange(source.active, true)) {
        active_.push_back(number);
    }
    active_priority_ = std::min(active_priority_, group_priority(number));
    find_most_urgent();
    masks_changed();
}

void Nvic::deactivate(unsigned number) {
    sources_[number].active = false;
    nvic::remove(active_, number);
    find_active_priority();
    if (sources_[number].asserted) {
        set_pending(number, true);
    }
    masks_changed();
}

bool Nvic::any_irq_pending() const {
    return std::ranges::any_of(pending_, [](unsigned number) { return number >= exception::first_irq; });
}

void Nvic::arbitrate() {
    find_most_urgent();
    find_active_priority();
    masks_changed();
}

[[gnu::always_inline]] inline void Nvic::find_most_urgent() {
    const auto rank = [this](unsigned number) { return std::pair{sources_[number].priority, number}; };
    most_urgent_ = 0;
    for (const unsigned number : pending_) {
        if (sources_[number].enabled && (most_urgent_ == 0 || rank(number) < rank(most_urgent_))) {
            most_urgent_ = number;
        }
    }
}

[[gnu::always_inline]] inline void Nvic::find_active_priority() {
    active_priority_ = thread_priority;
    for (const unsigned number : active_) {
        active_priority_ = std::min(active_priority_, group_priority(number));
    }
}

std::uint32_t Nvic::irq_bits(Address offset, bool Source::*flag) const {
    const unsigned first = nvic::first_of(offset);
    std::uint32_t value = 0;
    for (unsigned bit = 0; bit < 32 && first + bit < size(); ++bit) {
        value |= (sources_[first + bit].*flag ? 1U : 0U) << bit;
    }
    return value;
}

std::uint32_t Nvic::word(Address offset) const {
    if (offset >= nvic::ipr) {
        return priorities(exception::first_irq + offset - nvic::ipr);
    }
    switch (offset < nvic::bank_size ? offset : offset - offset % nvic::bank_size) {
    case nvic::ictr: return (size() - exception::first_irq - 1) / 32 & 0xFU;
    case nvic::actlr: return actlr_;
    case nvic::iser:
    case nvic::icer: return irq_bits(offset, &Source::enabled);
    case nvic::ispr:
    case nvic::icpr: return irq_bits(offset, &Source::pending);
    case nvic::iabr: return irq_bits(offset, &Source::active);
    default: return 0;
    }
}

void Nvic::write_word(Address offset, WordWrite write) {
    if (offset >= nvic::ipr) {
        set_priorities(exception::first_irq + offset - nvic::ipr, write);
        return;
    }
    if (offset == nvic::actlr) {
        actlr_ = write.over(actlr_);
        return;
    }
    const Address bank = offset - offset % nvic::bank_size;
    for (std::uint32_t bits = write.value; bits != 0; bits &= bits - 1) {
        const unsigned number = nvic::first_of(offset) + std::countr_zero(bits);
        if (bank == nvic::iser || bank == nvic::icer) {
            set_enabled(number, bank == nvic::iser);
        } else if (bank == nvic::ispr || bank == nvic::icpr) {
            set_pending(number, bank == nvic::ispr);
        }
    }
}

} // namespace everycycle::sim::cortex_m
