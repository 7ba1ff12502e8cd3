#pragma once

#include "machine/units.hpp"

#include <algorithm>
#include <functional>
#include <vector>

namespace everycycle::sim {

/// What firmware would do from a read of a register on, found by running it on a copy of the machine.
struct Rehearsal {
    enum class Kind : std::uint8_t {
        Plain,
        /// It computes `left`, and firmware may go by whether that is zero.
        Test,
        /// It compares `left` with `right`, or subtracts them.
        Comparison,
        ConditionalBranch,
        /// It reads the register in question.
        Poll,
        /// It reads a variable that is not on the stack.
        VariableRead,
        DeviceRead,
        DeviceWrite,
        Sleep,
    };
    struct Step {
        Address instruction = 0;
        Kind kind = Kind::Plain;
        std::uint32_t left = 0;
        std::uint32_t right = 0;
        /// The address that it loads from or stores to.
        Address accessed = 0;

        bool operator==(const Step&) const = default;
    };
    enum class End : std::uint8_t {
        /// It came round to the same read, by the same calls.
        Back,
        /// It had not, when its steps were used up.
        Away,
        /// It ran into an endless loop, which may be all that a program has left to do.
        DeadEnd,
        /// It ran into a fault, a breakpoint, or an endless loop that it called or that masks interrupts.
        Failure,
    };

    /// The first is the read or, for a core that sleeps, what follows the sleep.
    std::vector<Step> steps;
    End end = End::Away;
    /// How many of the calls that were open at the read it has returned from.
    std::size_t returns = 0;
    /// Delays and other waits on the way were cut short.
    bool shortened = false;

    [[nodiscard]] bool is_stuck() const { return end == End::DeadEnd || end == End::Failure; }
    [[nodiscard]] bool has(std::initializer_list<Kind> kinds) const {
        return std::ranges::find_first_of(steps, kinds, {}, &Step::kind) != steps.end();
    }
};

struct Trial {
    /// What the register holds from the read on.
    std::uint32_t value = 0;
    std::size_t most_steps = 0;
    /// First goes round the loop once with the register as it is, and records nothing unless that comes back.
    bool next_pass = false;
};

/// Supplied by an architecture. It has no effect on the machine.
using Rehearse = std::function<Rehearsal(const Trial&)>;

} // namespace everycycle::sim
