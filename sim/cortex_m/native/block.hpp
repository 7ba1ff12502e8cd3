#pragma once

#include "cortex_m/ledger.hpp"
#include "cortex_m/native/register_map.hpp"
#include "cortex_m/native/steady_reads.hpp"
#include "machine/sample.hpp"

#include <deque>
#include <functional>
#include <map>
#include <memory_resource>

namespace everycycle::sim::cortex_m::native {

/// A count that translated code adds to, in the arena.
struct Counter {
    std::uint64_t* value = nullptr;
    std::uint64_t settled = 0;

    [[nodiscard]] bool has_grown() const { return value != nullptr && *value != settled; }
    /// What has been added since the last call.
    std::uint64_t take() { return value == nullptr ? 0 : *value - std::exchange(settled, *value); }
};

/// What one execution of an instruction adds to its cost.
struct Booking {
    InstructionCost* cost = nullptr;
    ByCause<std::uint16_t> cycles;
    bool taken = false;
    Traffic traffic = Traffic::None;

    [[nodiscard]] Counters counters() const {
        Counters counted{.instructions = 1,
                         .loads = traffic == Traffic::Load ? 1U : 0U,
                         .stores = traffic == Traffic::Store ? 1U : 0U,
                         .branches = taken ? 1U : 0U};
        counted.cycles.add(cycles);
        return counted;
    }
};

/// What translated code still owes at some point of a block. An exit pays it all at once.
struct Debt {
    FlagState flags;
    /// Steps completed.
    std::uint16_t steps = 0;
    std::uint16_t events = 0;
    std::uint32_t cycles = 0;
};

struct Block;

/// A way out of a block. Its counter is the only one that a pass through the block touches.
struct Exit {
    enum class Kind : std::uint8_t {
        /// Goes on at `target`.
        Onward,
        Breakpoint,
        /// An errand has changed what the rest of the block took for granted.
        Disturbed,
        /// The block would not end before the deadline, and has not begun.
        NearDeadline,
        Deadline,
        /// The trace's batch is full, or the block has run often enough to be translated again, better.
        Upkeep,
        /// The transfer or errand at `target` does not go as the block expected.
        WrongGuess,
        HandOver,
        /// The instruction at `target` is a mark that translated code cannot record.
        Mark,
        /// From here on, serving an exit may raise or end an exception.
        FpuNotReady,
        StackOverflow,
        /// The branch at `target` has done all but jump, to `Context::branch_target`, where it has not been before.
        NewTarget,
        /// The instruction at `target` has been booked, and has loaded the PC with the EXC_RETURN in its `lesson`.
        ExceptionReturn,
    };

    Kind kind = Kind::Onward;
    Block* block = nullptr;
    /// Its flags are the recipes that are still open when the exit is taken.
    BlockKey target;
    std::uint16_t steps = 0;
    /// A rare exit has no code of its own, and leaves it to the dispatcher to count the pass and pay these.
    bool unpaid = false;
    std::uint16_t events = 0;
    std::uint32_t cycles = 0;
    /// An instruction that ends on the way out, after those steps.
    std::optional<Booking> last;
    Counter passes;
    /// The end of the jump that can be pointed at the next block; 0 if there is none.
    std::uint32_t jump_end = 0;

    /// What it takes to add a further target to a computed branch.
    struct Dispatch {
        PlannedStep step;
        Debt debt;
        std::uint16_t salt = 0;
    };
    const Dispatch* dispatch = nullptr;
};

/// C++ that translated code calls. It is given the cycle, and returns how many to add.
using Callout = std::function<Cycles(Cycles now)>;

/// The code that moves the guest registers of one `RegisterMap` into the host's, and back. Offsets into the code
/// buffer.
struct Gates {
    std::uint32_t enter = 0;
    std::uint32_t leave = 0;
    /// Leaves by `Context::stop`, with the pipeline's state in rax, and in rcx the flash's above the PC.
    std::uint32_t stop = 0;
    /// See `EventWriter::write_routine`.
    using Writers = std::map<TraceKind, std::uint32_t>;
    const Writers* writers = nullptr;
};

struct Block {
    /// How often one runs before it is translated again along its usual path, which costs about as much as that many
    /// passes lose.
    static constexpr std::uint64_t passes_while_cold = 2000;

    /// Cycles that depend on operands, summed for one step.
    struct Surcharge {
        InstructionCost* cost;
        Cause cause;
        Counter cycles;
    };

    explicit Block(std::pmr::memory_resource* memory)
        : bookings(memory), surcharges(memory), exits(memory), linked_from(memory) {}

    /// An offset into the code buffer.
    std::uint32_t entry = 0;
    Gates gates;
    BlockKey key;
    bool hot = false;
    RegisterMap registers = usual_registers;
    /// The most that can pass before its last instruction starts.
    Cycles longest = 0;
    /// Null for a block that will never be hot.
    std::uint64_t* passes_until_hot = nullptr;
    /// The one that a hot block has replaced. Being short, it gets nearer to a deadline.
    Block* cold = nullptr;
    std::pmr::vector<Booking> bookings;
    std::pmr::vector<Surcharge> surcharges;
    std::pmr::vector<Exit*> exits;
    /// The exits that jump straight to it.
    std::pmr::vector<Exit*> linked_from;

    /// What so many steps, and then `last`, add to the running totals.
    [[nodiscard]] Counters counted(std::size_t steps, const std::optional<Booking>& last) const {
        Counters sum = last ? last->counters() : Counters{};
        for (const Booking& booking : std::span{bookings}.first(steps)) {
            sum.add(booking.counters());
        }
        return sum;
    }
};

/// What translated code and the dispatcher tell each other, in the arena.
struct Context {
    /// An errand sets it to 0 if the block must not go on.
    Cycles deadline = 0;
    const std::uint8_t* code = nullptr;
    std::uint32_t branch_target = 0;
    /// Where the last transfer went, from the start of its window. Only kept while the flash cache needs it.
    std::uint32_t data_offset = 0;
    std::array<std::uint32_t, 16> flag_slots{};
    /// For a `Callout`. Those of an errand are its address and its value.
    std::array<std::uint32_t, 2> operands{};
    bool errand_done = false;
    /// Counts what `IdleProbe` cannot repeat: a change to the branch predictor, or cycles that no counter holds.
    std::uint64_t disturbances = 0;
    SteadyReads steady_reads;
    /// Exit 0. It stands for each `Deadline` exit that has paid, as those lie too far apart to stay in the host's
    /// cache.
    Exit stop{.kind = Exit::Kind::Deadline};
    /// Kept only while the machine is counting. What `host_counts` holds has yet to be added.
    alignas(sizeof(Sample::Usual)) Sample sample;
    /// Marks can be brief until that cycle, while the rare counts are these.
    Sample::Rare rare_at_mark;
    Cycles brief_until = 0;
};

/// A block starts only while the trace's batch is not full. A step may be both a mark and a crossing.
static_assert(longest_plan * (2 + Sample::slots) <= Trace::longest_burst);

} // namespace everycycle::sim::cortex_m::native
