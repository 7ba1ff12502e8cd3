#include "unmodelled/wait.hpp"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace everycycle::sim {

namespace {

/// Such as "bit 3 set", or "the value 0x1f40".
std::string change_of(const Wait& wait, std::uint32_t value) {
    const std::uint32_t changed = wait.value ^ value;
    if (!std::has_single_bit(changed)) {
        return fmt::format("the value {:#x}", value);
    }
    return fmt::format("bit {} {}", std::countr_zero(changed), (value & changed) != 0 ? "set" : "clear");
}

std::string option_that_supplies(const Wait& wait, AddressFormat spell, std::string_view value) {
    const char* store = wait.width == Width::Word ? "_WDWORD" : wait.width == Width::Half ? "_WWORD" : "_WBYTE";
    return fmt::format("-c 'BS {}, 1, \"{}({}, {})\"'", spell(wait.instruction), store, spell(wait.address), value);
}

Stop stalled_on(const Wait& wait, AddressFormat spell, std::string_view what, std::string_view value) {
    return {.reason = StopReason::Stalled,
            .address = wait.instruction,
            .message = fmt::format("the firmware waits on the register at {}, which is not modelled, {}. Supply it "
                                   "with {}, or --stub the function",
                                   spell(wait.address), what, option_that_supplies(wait, spell, value))};
}

} // namespace

std::string format_flat_address(Address address) { return fmt::format("{:#x}", address); }

bool grant(Machine& machine, const Wait& wait, std::uint32_t value, AddressFormat spell) {
    if (machine.spec().unmodelled.strict) {
        machine.stop(stalled_on(wait, spell, fmt::format("for {}; --strict does not assume it", change_of(wait, value)),
                                fmt::format("{:#x}", value)));
        return false;
    }
    // A counter takes a new value for each wait, and the first few say all there is to say.
    constexpr std::ptrdiff_t most_listed = 3;
    const auto same_place = [&](const Assumption& listed) {
        return listed.instruction == wait.instruction && listed.address == wait.address;
    };
    if (std::ranges::count_if(machine.assumptions(), same_place) < most_listed) {
        const std::string change = change_of(wait, value);
        const std::string text =
            wait.once ? fmt::format("a check for {} in a register that is not modelled was made to pass", change)
                      : fmt::format("a wait for {} in a register that is not modelled was cut short", change);
        machine.assume({.text = text, .instruction = wait.instruction, .address = wait.address, .value = value});
    }
    return true;
}

Stop stall_of(const Wait& wait, AddressFormat spell) {
    return stalled_on(wait, spell, "and no value was found that lets it go on", "VALUE");
}

std::string doubt_about(const Wait& wait) {
    return fmt::format("a loop keeps testing the register at {:#x}, which is not modelled and was left at {:#x}. If it "
                       "waits for another value, supply that with {}",
                       wait.address, wait.value, option_that_supplies(wait, format_flat_address, "VALUE"));
}

std::optional<std::uint8_t> nearest_byte(std::uint8_t value, const std::function<bool(std::uint8_t)>& ends_wait) {
    for (int distance = 1; distance <= 8; ++distance) {
        for (unsigned change = 1; change <= 0xFF; ++change) {
            if (std::popcount(change) == distance && ends_wait(value ^ change)) {
                return value ^ change;
            }
        }
    }
    return std::nullopt;
}

} // namespace everycycle::sim
