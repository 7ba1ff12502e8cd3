#pragma once

#include "machine/machine.hpp"

namespace everycycle::sim {

/// A loop that polls a register of hardware that is not modelled.
struct Wait {
    /// The one that reads the register.
    Address instruction = 0;
    Address address = 0;
    Width width = Width::Word;
    /// What the register holds.
    std::uint32_t value = 0;
    /// There is no loop: the firmware looks once, and gives up if the value is not right.
    bool once = false;
};

/// Writes an address as the core's users do, in a form that commands take.
using AddressFormat = std::string (*)(Address);
std::string format_flat_address(Address address);

/// Lists as an assumption that the register comes to hold `value`, which the caller then stores in it. If the target
/// is strict, it instead stops the machine as stalled and returns false.
bool grant(Machine& machine, const Wait& wait, std::uint32_t value, AddressFormat spell = format_flat_address);

/// The stop of a wait that no value was found to end.
Stop stall_of(const Wait& wait, AddressFormat spell = format_flat_address);

/// For a loop that tests the register but may be no wait: a sentence that names it, and one on how to supply it.
std::string doubt_about(const Wait& wait);

/// For a register of one byte, where every value can be tried: of those that end the wait, the nearest to its own.
std::optional<std::uint8_t> nearest_byte(std::uint8_t value, const std::function<bool(std::uint8_t)>& ends_wait);

} // namespace everycycle::sim
