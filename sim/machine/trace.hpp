#pragma once

#include "machine/arena.hpp"
#include "machine/units.hpp"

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
    /// Stands for a `Mark` and its sample, but is laid out as a `BriefMark`.
    BriefMark,
    /// The instruction at `to`, which is one of the machine's marks, starts at `cycle`. It has no `sp`. A `Sample`
    /// follows.
    Mark,
    /// Only a `Sample` follows. While there are marks, one comes before each `ExceptionEntry` and `ExceptionExit`, at
    /// its cycle, and one ends each run of the machine.
    Counted,
};

constexpr bool has_sample(TraceKind kind) { return kind >= TraceKind::Mark; }
constexpr bool is_mark(TraceKind kind) { return kind == TraceKind::BriefMark || kind == TraceKind::Mark; }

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
    /// Returns how many of the latest batches it holds, to read them on another thread: `Trace::most_held` at most.
    virtual std::size_t consume(std::span<const TraceEvent> batch) = 0;
};

/// Collects events and hands them on in batches. These lie in the arena, where translated code can write.
class Trace {
public:
    static constexpr std::size_t most_held = 24;
    /// A batch is handed on once it has this many bytes. They lie twice as far apart, so the bit of this value in an
    /// `offset` says that one is full.
    static constexpr std::uint32_t full_batch = 1U << 17U;
    /// The most events that one `commit` may add.
    static constexpr std::size_t longest_burst = full_batch / sizeof(TraceEvent);
    /// How many bytes ahead a writer claims the cache lines, which the reader's core still has.
    static constexpr std::int32_t claim_lead = 1024;

    explicit Trace(Arena& arena) : batches_start_(arena.allocate((most_held + 1) * batch_stride).data()) {}

    /// Without a sink, events are dropped.
    void connect(TraceSink* sink) { sink_ = sink; }

    void record(const TraceEvent& event) {
#ifdef __x86_64__
        asm("prefetchw %0" : : "m"(batches_start_[offset_ + claim_lead]));
#endif
        *room() = event;
        commit(1);
    }
    void flush();
    /// How often it has been flushed.
    [[nodiscard]] std::uint64_t batches() const { return batches_; }
    /// The events since then.
    [[nodiscard]] std::size_t size() const { return offset_ % batch_stride / sizeof(TraceEvent); }
    /// Whether so many more would all lie in this batch.
    [[nodiscard]] bool keeps_together(std::size_t count) const { return size() + count <= longest_burst; }

    /// For whoever writes events itself: it fills the places from `room()` on, then commits how many. They stay in one
    /// batch.
    [[nodiscard]] TraceEvent* room() { return reinterpret_cast<TraceEvent*>(batches_start_ + offset_); }
    void commit(std::size_t count) { commit_until(offset_ + static_cast<std::uint32_t>(count * sizeof(TraceEvent))); }

    /// The same in bytes from `start()`.
    [[nodiscard]] const std::uint8_t* start() const { return batches_start_; }
    [[nodiscard]] std::uint32_t offset() const { return offset_; }
    void commit_until(std::uint32_t offset) {
        offset_ = offset;
        if ((offset & full_batch) != 0) [[unlikely]] {
            flush();
        }
    }

private:
    static constexpr std::size_t batch_stride = std::size_t{2} * full_batch;

    std::uint8_t* batches_start_;
    /// The offsets of those that the sink holds, oldest first.
    std::vector<std::uint32_t> held_;
    std::uint32_t offset_ = 0;
    TraceSink* sink_ = nullptr;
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
