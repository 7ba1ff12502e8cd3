#pragma once

#include "machine/arena.hpp"
#include "machine/bus.hpp"
#include "machine/clock.hpp"
#include "machine/core.hpp"
#include "machine/observers.hpp"
#include "machine/scheduler.hpp"
#include "machine/spec.hpp"
#include "machine/stop.hpp"
#include "machine/trace.hpp"

#include <functional>
#include <memory>
#include <set>
#include <string_view>

namespace everycycle::sim {

/// Something taken for granted about hardware that is not modelled.
struct Assumption {
    std::string text;
    /// The instruction that needed it.
    std::optional<Address> instruction;
    /// The register concerned, and the value supplied for it.
    std::optional<Address> address;
    std::optional<std::uint32_t> value;

    bool operator==(const Assumption&) const = default;
};

/// A core, its memories and its devices on one time line. Load the memories, `reset`, then `run`.
class Machine {
public:
    using CoreFactory = std::function<std::unique_ptr<Core>(Machine&)>;

    Machine(MachineSpec spec, const CoreFactory& make_core);

    [[nodiscard]] const MachineSpec& spec() const { return spec_; }
    Arena& arena() { return arena_; }
    Scheduler& scheduler() { return scheduler_; }
    Trace& trace() { return trace_; }
    Clock& clock() { return clock_; }
    Bus& bus() { return bus_; }
    Core& core() { return *core_; }
    [[nodiscard]] Cycles now() const { return scheduler_.now(); }

    /// The machine keeps the device, and resets it with the chip.
    Device& add_device(AddressRange range, std::unique_ptr<Device> device);

    /// Resets the clock, the devices and the core. Memory and time stay.
    void reset();
    /// For a watchdog or the firmware: resets at the next instruction boundary, and the run goes on.
    void request_reset();

    /// Both flush the trace before they return, unless that is left to the caller.
    Stop run(Cycles limit);
    Stop step(Cycles limit);
    bool caller_flushes = false;

    /// Ends the run at the next instruction boundary. The first reason given stands.
    void stop(Stop reason);
    /// True when the core must return from `Core::run`.
    [[nodiscard]] bool stopping() const { return stop_.has_value() || reset_requested_; }

    [[nodiscard]] const Partition& partition() const { return partition_; }
    void set_partition(Partition partition);
    [[nodiscard]] const std::set<Address>& breakpoints() const { return breakpoints_; }
    void set_breakpoints(std::set<Address> breakpoints);

    [[nodiscard]] bool counting() const { return counting_ || !marks_.empty(); }
    void set_counting(bool wanted);

    /// Any order. One mark for each address: it calls back if any of those given does.
    void set_marks(std::vector<Mark> marks);
    [[nodiscard]] const Mark* mark_at(Address address) const;
    /// For the core, once for each execution of an instruction that may be a mark: after interrupts and breakpoints
    /// have had their turn, with time, PC and counters up to date. The instruction must then run.
    void pass_mark(Address address);
    /// For the core, just before it records an `ExceptionEntry` or `ExceptionExit`, with the time and the counters
    /// at that event's cycle.
    void record_counters() {
        if (!marks_.empty()) {
            record_sample(TraceKind::Counted, 0);
            if (on_counted) {
                on_counted();
            }
        }
    }

    /// No core numbers an exception higher.
    static constexpr unsigned exception_numbers = 512;
    /// For the core, with each `ExceptionEntry`.
    void note_entry(unsigned number) { ++entries_[number % exception_numbers]; }
    [[nodiscard]] std::uint64_t entries(unsigned number) const { return entries_[number]; }

    [[nodiscard]] std::span<const Watchpoint> watchpoints() const { return watchpoints_; }
    void set_watchpoints(std::vector<Watchpoint> watchpoints);
    [[nodiscard]] bool watches(DataAccess access) const;
    /// For the core: before an instruction reads data and after it has written some. A loop in which this finds a
    /// watchpoint must not be skipped.
    void note_access(DataAccess access) {
        if (!watchpoints_.empty() && watches(access)) {
            ++watched_accesses_;
            on_access(access);
        }
    }
    [[nodiscard]] std::uint64_t watched_accesses() const { return watched_accesses_; }

    /// Repeats are listed once.
    void assume(Assumption assumption);
    [[nodiscard]] std::span<const Assumption> assumptions() const { return assumptions_; }

    /// Receives what the firmware prints.
    std::function<void(std::string_view bytes)> console = [](std::string_view) {};
    /// Receives what it writes to a stimulus port of the ITM. Port 0 goes to the console as well.
    std::function<void(unsigned port, std::string_view bytes)> itm = [](unsigned, std::string_view) {};
    /// Asked when the firmware reads its console by semihosting. No value is the end of the input.
    std::function<std::optional<std::uint8_t>()> console_input = [] { return std::nullopt; };
    /// Told when the core enters deep sleep, and when it leaves it.
    std::function<void(bool deep)> on_deep_sleep = [](bool) {};
    /// Asked when an exception returns to thread code on another stack than it came from; see `ExceptionExit`.
    std::function<std::uint32_t(Address sp)> task_probe = [](Address) { return 0U; };

    /// Called between two instructions. It may look at the core, clear its costs or `stop` the machine, which then
    /// takes effect after the marked instruction. It changes no observer.
    std::function<void(Address)> on_mark = [](Address) {};
    /// Called after each `Counted` event, so also just before a handler is left. It may only look.
    std::function<void()> on_counted;
    /// Called in the midst of an instruction. It may peek, poke data or `stop` the machine. It changes no observer.
    std::function<void(DataAccess)> on_access = [](DataAccess) {};

private:
    void record_sample(TraceKind kind, Address address);
    bool serve_reset();
    Stop finish();

    MachineSpec spec_;
    Arena arena_;
    Scheduler scheduler_;
    Trace trace_{arena_};
    Clock clock_;
    Bus bus_;
    Partition partition_;
    std::set<Address> breakpoints_;
    /// In address order.
    std::vector<Mark> marks_;
    std::vector<Watchpoint> watchpoints_;
    std::uint64_t watched_accesses_ = 0;
    bool counting_ = false;
    std::vector<Assumption> assumptions_;
    std::optional<Stop> stop_;
    bool reset_requested_ = false;
    std::vector<std::unique_ptr<Device>> devices_;
    std::vector<std::uint64_t> entries_ = std::vector<std::uint64_t>(exception_numbers);
    std::unique_ptr<Core> core_;
};

} // namespace everycycle::sim
