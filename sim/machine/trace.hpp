#pragma once

#include "machine/arena.hpp"
#include "machine/units.hpp"

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace everycycle::sim {

/// Unless a kind says otherwise, `cycle` is the end of the instruction, `to` is where execution goes on, and `sp`
/// is the stack pointer after the instruction. The cycles from one event to the next are spent at `to`'s cell.
enum class TraceKind : std::uint16_t {
    /// Every call instruction, even within a cell. `link` is its return address.
    Call,
    /// Every instruction of a form that can return, even within a cell, and whatever it was really used for.
    Return,
    /// Any other branch that changes cell.
    Jump,
    /// Straight-line execution into another cell.
    FallThrough,
    /// `cycle` is the start of the entry sequence, `to` the handler, `link` the interrupted address, `sp` the
    /// interrupted code's stack pointer before anything was pushed. `number` names the exception.
    ExceptionEntry,
    /// Follows an entry: `link` is the cycles from the request to the handler's first instruction, `sp` the
    /// handler's stack pointer, and `to` that of the interrupted code after its state was pushed.
    ExceptionLatency,
    /// `cycle` is the end of the return sequence; `to` and `sp` are those of the resumed code. `link` is what the
    /// task probe answered, or 0. A tail chain is an exit and an entry in one cycle.
    ExceptionExit,
    /// The core sleeps until `Wake`. An exception that ends the sleep is entered after the `Wake`.
    Sleep,
    Wake,
    /// Interrupts became masked, or ceased to be, by the instruction at `link`.
    Mask,
    Unmask,
    /// `link` is the new rate in hertz.
    ClockChange,
    /// The `number` events before this one, which are all of the first four kinds and lie in the same batch, were
    /// one pass of a loop, `to` cycles long. That pass then ran `link` more times, until `cycle`.
    Repeat,
    /// The core starts afresh at `to`. Time does not go back.
    Reset,
    /// A debugger moved the program counter to `to`.
    Relocate,
    /// An instruction made for that purpose loaded the stack pointer in use with `sp`. `number` is 1 if it sets up a
    /// stack (MSR, MOV SP,#n), and 0 if it may only be adjusting one.
    StackLoad,
    /// Not from the core: the number that the probe `sp` has read, a double with its upper half in `link` and its lower
    /// half in `to`.
    Value,
    /// The instruction at `to`, which is one of the machine's marks, starts at `cycle`. A `Sample` follows.
    Mark,
    /// Only a `Sample` follows. While there are marks, one comes before each `ExceptionEntry` and `ExceptionExit`, at
    /// its cycle, and one ends each run of the machine.
    Counted,
};

constexpr bool has_sample(TraceKind kind) { return kind >= TraceKind::Mark; }

struct TraceEvent {
    Cycles cycle = 0;
    Address to = 0;
    Address link = 0;
    Address sp = 0;
    TraceKind kind = TraceKind::Jump;
    std::uint16_t number = 0;

    bool operator==(const TraceEvent&) const = default;
};

class TraceSink {
public:
    virtual ~TraceSink() = default;
    /// Takes the first `count` events of `batch`. It may swap `batch` for another of the same size, to work on
    /// another thread without copying.
    virtual void consume(std::vector<TraceEvent>& batch, std::size_t count) = 0;
};

/// Collects events and hands them on in batches. They gather on a stage, which stays in the host's fastest cache, and
/// go from there in long runs into the batch, which another core will read.
class Trace {
public:
    static constexpr std::size_t batch_size = 10240;
    /// Between calls, fewer events than this are on the stage.
    static constexpr std::size_t stage_limit = 512;
    /// The most that one `commit` may add.
    static constexpr std::size_t longest_burst = 2048;
    static constexpr std::size_t stage_size = stage_limit + longest_burst;

    explicit Trace(Arena& arena) : stage_(arena.make<Stage>()) {}

    /// Without a sink, events are dropped.
    void connect(TraceSink* sink) { sink_ = sink; }

    void record(const TraceEvent& event) {
        *room() = event;
        commit(1);
    }
    void flush();
    /// How often it has been flushed.
    [[nodiscard]] std::uint64_t batches() const { return batches_; }
    /// The events since then.
    [[nodiscard]] std::size_t size() const { return batched_ + staged_; }
    /// Whether so many more would all lie in this batch.
    [[nodiscard]] bool keeps_together(std::size_t count) const { return size() + count + stage_size <= batch_size; }

    /// For whoever writes events itself: it fills the places from `room()` on, then commits how many. They stay in one
    /// batch.
    [[nodiscard]] TraceEvent* room() { return stage_.data() + staged_; }
    void commit(std::size_t count) { set_staged(staged_ + count); }

    /// The same for translated code, which reaches the stage in the arena.
    [[nodiscard]] std::span<const TraceEvent> stage() const { return stage_; }
    [[nodiscard]] std::size_t staged() const { return staged_; }
    void set_staged(std::size_t count) {
        staged_ = count;
        if (count >= stage_limit) [[unlikely]] {
            clear_stage();
        }
    }

private:
    using Stage = std::array<TraceEvent, stage_size>;

    void clear_stage();

    Stage& stage_;
    std::size_t staged_ = 0;
    TraceSink* sink_ = nullptr;
    /// It always has room for a full stage.
    std::vector<TraceEvent> batch_ = std::vector<TraceEvent>(batch_size);
    std::size_t batched_ = 0;
    std::uint64_t batches_ = 0;
};

/// Cuts the address space into cells. A core reports crossings between them and knows nothing of what they mean.
class Partition {
public:
    Partition() = default;
    /// Each edge is the first address of a cell. Any order, repeats allowed.
    explicit Partition(std::vector<Address> edges);

    [[nodiscard]] AddressRange cell_at(Address address) const;

private:
    std::vector<Address> edges_;
};

} // namespace everycycle::sim
