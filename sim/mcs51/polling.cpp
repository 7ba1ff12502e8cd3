#include "mcs51/polling.hpp"

#include "mcs51/address.hpp"
#include "mcs51/encoding.hpp"
#include "mcs51/rehearsal.hpp"

#include <utility>

namespace everycycle::sim::mcs51 {

namespace {

/// The loop as it runs while the register stays as it is.
struct UsualPass : Pass {
    /// It leaves the CPU as it found it, so it has no time-out.
    bool endless = false;
};

/// Tells a wait that has ended from a working loop that merely went another way.
bool ends_wait(const UsualPass& usual, const Pass& trial, Address polled) {
    if (std::ranges::includes(usual.visited, trial.visited)) {
        return false;
    }
    constexpr std::size_t longest_idle_pass = 8;
    const bool only_waits = usual.endless && usual.steps <= longest_idle_pass && usual.sfrs_written.none();
    if (only_waits && trial.visited.size() > usual.visited.size()) {
        return true;
    }
    const bool acknowledges =
        sfr_space.contains(polled) && trial.sfrs_written[offset_of(polled)] && !usual.sfrs_written[offset_of(polled)];
    const auto is_new = [&](Address address) { return !usual.visited.contains(address); };
    const bool is_error_trap = trial.trapped && std::ranges::count_if(trial.visited, is_new) == 1;
    return !is_error_trap && (!trial.came_back || trial.lowest_sp < usual.lowest_sp || acknowledges);
}

} // namespace

void Polling::reset() {
    sites_.clear();
    input_ = nullptr;
    unmodelled_.reset();
    own_variable_wait_.reset();
}

void Polling::before_read() {
    const Slot& slot = *processor_.cpu.slot;
    Register* const sfr = processor_.peripheral_sfr(slot.sfr_read);
    if (sfr != nullptr && sfr->latch && !slot.reads_latch) {
        note_pin_read(slot, *sfr);
    }
    if (sfr == nullptr || sfr->spec != nullptr || (slot.reads_latch && forms[slot.row].operation != Operation::Jbc)) {
        return;
    }
    // The first look comes at once. Later ones catch a loop that settles only after some passes.
    constexpr std::array looks{2U, 16U, 256U};
    Site& site = sites_[slot.address];
    site.reads = site.value == sfr->value ? std::min(site.reads + 1, looks.back() + 1) : 1;
    site.value = sfr->value;
    if (site.reads > looks.back()) {
        return;
    }
    // Until the last look, the loop must not be skipped.
    processor_.chip.sfrs.note_effect();

    const Wait wait{slot.address, direct_address(slot.sfr_read), Width::Byte, sfr->value};
    std::optional<std::uint8_t> value;
    const bool as_before = site.reads == looks.front() && site.mask != 0;
    if (as_before) {
        value = (sfr->value & ~site.mask) | site.bits;
    } else if (std::ranges::count(looks, site.reads) > 0) {
        value = value_that_ends(wait);
    }
    if (value && *value != sfr->value && (as_before || grant(machine_, wait, *value, format_address))) {
        const auto changed = static_cast<std::uint8_t>(sfr->value ^ *value);
        site = {.value = *value, .reads = 1, .mask = changed, .bits = static_cast<std::uint8_t>(*value & changed)};
        processor_.chip.sfrs.set(*sfr, *value);
    }
}

/// A loop that strobes a display while it waits for its busy pin is never skipped, but deserves the hint too.
void Polling::note_pin_read(const Slot& slot, const Register& port) {
    constexpr unsigned reads_of_a_wait = 10'000;
    pin_reads_ =
        std::exchange(pin_reader_, slot.address) == slot.address ? std::min(pin_reads_ + 1, reads_of_a_wait) : 0;
    if (pin_reads_ == reads_of_a_wait) {
        input_ = &port;
    }
}

std::optional<std::uint8_t> Polling::value_that_ends(const Wait& wait) const {
    Rehearsal as_it_is{processor_};
    if (!as_it_is.run_pass().came_back) {
        return std::nullopt;
    }
    const Cpu::Cells after_first_pass = as_it_is.cells();
    const UsualPass usual{as_it_is.run_pass(), as_it_is.cells() == after_first_pass};
    constexpr std::size_t longest_timed_pass = 64;
    if (!usual.came_back || (!usual.endless && usual.steps > longest_timed_pass)) {
        return std::nullopt;
    }
    return nearest_byte(static_cast<std::uint8_t>(wait.value), [&](std::uint8_t value) {
        Rehearsal trial{processor_};
        trial.suppose(wait.address, value);
        Pass pass = trial.run_pass();
        // A loop that is entered after its read sees the value only in its second pass.
        return ends_wait(usual, pass, wait.address) || (wait.instruction != processor_.pc() && pass.came_back &&
                                                        ends_wait(usual, trial.run_pass(), wait.address));
    });
}

bool Polling::is_input(const Register& sfr, const Slot& reader) const {
    if (sfr.spec->is_port) {
        return !reader.reads_latch;
    }
    return std::ranges::any_of(processor_.chip.uarts,
                               [&](const Uart& uart) { return uart.awaits_input(sfr, reader.bit_mask); });
}

bool Polling::end_wait(std::span<const WaitLoop::Step> pass) {
    input_ = nullptr;
    unmodelled_.reset();
    bool reads_external = false;
    for (const WaitLoop::Step& step : pass) {
        const Slot& slot = *step.slot;
        reads_external = reads_external || forms[slot.row].operation == Operation::Movx;
        const Register* sfr = slot.sfr_read != 0 ? processor_.peripheral_sfr(slot.sfr_read) : nullptr;
        if (sfr != nullptr && sfr->spec == nullptr && !slot.reads_latch) {
            unmodelled_ = {slot.address, direct_address(slot.sfr_read), Width::Byte, sfr->value};
        } else if (sfr != nullptr && sfr->spec != nullptr && is_input(*sfr, slot)) {
            input_ = sfr;
        }
    }
    return reads_external && input_ == nullptr && own_variable_wait_ != processor_.pc() && end_external_wait();
}

/// While interrupts are off no variable can change, so any address that is waited on is a device's.
bool Polling::end_external_wait() {
    const std::optional<Pass::ExternalRead> read = Rehearsal{processor_}.run_pass().external_read;
    const auto holds_it = [&](AddressRange devices) { return devices.contains(xdata_address(read->offset)); };
    if (read &&
        (!processor_.chip.interrupts.enabled() || std::ranges::any_of(machine_.spec().unmodelled.ranges, holds_it))) {
        std::uint8_t& byte = processor_.cpu.xdata[read->offset];
        const Wait wait{read->instruction, xdata_address(read->offset), Width::Byte, byte};
        if (const std::optional<std::uint8_t> value = value_that_ends(wait)) {
            byte = grant(machine_, wait, *value, format_address) ? *value : byte;
            processor_.chip.sfrs.note_effect();
            return true;
        }
    }
    own_variable_wait_ = processor_.pc();
    return false;
}

std::string Polling::awaited_input() const {
    if (input_ == nullptr) {
        return {};
    }
    return input_->spec->is_port ? "a pin of " + input_->spec->name : "serial input, which can be typed or piped in";
}

Stop Polling::endless_wait() const {
    if (unmodelled_ && input_ == nullptr) {
        return stall_of(*unmodelled_, format_address);
    }
    return {.reason = StopReason::Halted,
            .address = processor_.pc(),
            .message = input_ != nullptr ? "only input from outside can end this loop" : "nothing can end this loop"};
}

} // namespace everycycle::sim::mcs51
