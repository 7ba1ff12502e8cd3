#pragma once

#include "machine/units.hpp"

#include <optional>
#include <string>

namespace everycycle {

enum class StopReason : std::uint8_t {
    Exit,
    Limit,
    Until,
    Breakpoint,
    /// Nothing can ever happen again.
    Halted,
    /// The firmware waits for hardware that is not modelled.
    Stalled,
    Fault,
    Interrupted,
};

struct Stop {
    StopReason reason = StopReason::Limit;
    /// The instruction concerned: the one that faulted, or else the next to run.
    Address address = 0;
    std::optional<int> exit_code;
    std::string message;
};

} // namespace everycycle
