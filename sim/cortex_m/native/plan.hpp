#pragma once

#include "cortex_m/native/flag_state.hpp"
#include "cortex_m/timing/timing.hpp"
#include "machine/trace.hpp"

#include <optional>
#include <vector>

namespace everycycle::sim::cortex_m::native {

/// No block has more steps.
inline constexpr std::size_t longest_plan = 200;
inline constexpr std::size_t longest_cold_plan = 48;

/// How long a block is, and how it watches the deadline.
enum class Mode : std::uint8_t {
    /// Runs only if all of it fits before the deadline.
    Fast,
    /// Looks at the deadline before each instruction.
    Careful,
    /// One instruction, whatever the time. If it is a mark, that has been recorded.
    Single,
    /// Like `Careful`, but returns to the dispatcher and leaves every store to the `Cpu`: see `IdleProbe`.
    Probe,
};

/// Blocks of the other modes always return to the dispatcher.
constexpr bool can_be_linked(Mode mode) { return mode == Mode::Fast || mode == Mode::Careful; }

/// All that a block's code takes for granted on entry.
struct BlockKey {
    TimingState timing;
    Address pc = 0;
    ItState it;
    Mode mode = Mode::Fast;
    /// The first instruction's condition is known to hold.
    bool passes = false;
    /// How many guesses about the first instruction have failed, and what the last one met: a transfer's address, or
    /// whether a change of the masks raised the priority.
    std::uint8_t attempt = 0;
    std::uint32_t lesson = 0;
    FlagState flags;

    bool operator==(const BlockKey&) const = default;
};

/// One way for an instruction to end, with its price.
struct Retirement {
    Step timing;
    Address next = 0;
    ItState next_it;
    bool executed = true;
    bool taken = false;
    bool reaches_breakpoint = false;
    std::optional<TraceKind> event;
};

/// Where a transfer is expected to go.
struct Access {
    const Memory* memory = nullptr;
    /// The part of `memory` that it may reach: for a store, a part that holds no translated code.
    AddressRange window;
    std::uint8_t misalignment = 0;
    /// Known for sure, so that it needs no guard.
    std::optional<Address> address;

    /// Its guard vouches for the bytes from `below` before its address to `above` after it, and so for later
    /// accesses by the same base. Those have no guard.
    bool guarded = false;
    std::uint32_t below = 0;
    std::uint32_t above = 0;
};

struct PlannedStep {
    enum class Action : std::uint8_t {
        Execute,
        /// Expected to fail its condition.
        Skip,
        /// Costs the same whether or not its condition holds, so it becomes a conditional move.
        Select,
        /// Done by a call to the `Cpu`: see `Errand`.
        Errand,
        /// A computed branch with no likely target. It ends the block.
        Dispatch,
        /// Left to the dispatcher. It ends the block.
        HandOver,
        /// The dispatcher must record it as a mark first. It ends the block.
        Mark,
    };

    Instruction instruction;
    Action action = Action::Execute;
    /// The state before it.
    TimingState timing;
    Facts facts;
    Access access;
    Retirement retirement;

    /// Its condition must be tested. If it goes against the plan, it ends as `otherwise`; without that, the block
    /// is left before it.
    bool tested = false;
    std::optional<Retirement> otherwise;
    /// It goes both ways too often for a branch predictor to settle.
    bool erratic = false;
    /// What a computed branch's target is compared with.
    std::optional<std::uint32_t> expected_target;
    /// It only puts this constant into d.
    std::optional<std::uint32_t> constant;
    bool records_mark = false;
    bool checks_deadline = false;
    bool checks_fpu = false;
    bool checks_divisor = false;
    bool checks_stack_limit = false;
    /// The flags that something looks at before they are next written.
    FlagSet live_after = all_flags;
};

/// One path through the firmware, with its timing worked out.
struct Plan {
    BlockKey key;
    /// It follows branches the way they have mostly gone. Otherwise it ends at the first.
    bool hot = false;
    std::vector<PlannedStep> steps;
};

constexpr bool is_computed_branch(const Instruction& i) {
    return i.flow != Flow::Straight && (i.op < Op::B || i.op > Op::Cbnz);
}
constexpr bool is_conditional(const Instruction& i) {
    return i.condition != Condition::Always || i.op == Op::Cbz || i.op == Op::Cbnz;
}

} // namespace everycycle::sim::cortex_m::native
