#pragma once

#include "machine/core.hpp"
#include "program/loader.hpp"
#include "run.hpp"
#include "session/virtual_register.hpp"

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <variant>

namespace everycycle::analyzer {

class Probes;
class Triggers;

/// Simulated time, or cycles.
using Duration = std::variant<Picoseconds, Cycles>;

/// Stands in for a function whose hardware is absent.
struct StubOption {
    std::string function;
    std::uint32_t result = 0;
    Cycles cycles = 0;
};

struct SessionOptions {
    ImageFile firmware;
    std::vector<ImageFile> further_images;
    std::optional<std::filesystem::path> symbols;
    /// A name or a TOML file. Empty: worked out from the firmware.
    std::string target;
    std::optional<Hertz> clock;
    std::optional<std::uint8_t> flash_wait;
    sim::EngineChoice engine = sim::EngineChoice::Best;
    std::optional<std::filesystem::path> host_folder;
    /// Stop as `stalled` rather than assume anything about hardware that is not modelled.
    bool strict = false;
    std::optional<std::filesystem::path> svd;
    std::vector<StubOption> stubs;
    /// Counted from the start of the session, and again from each `reset`. Empty: no limit.
    std::optional<Duration> limit;
    TimelineOptions timeline;
    Workload workload;
};

enum class StepSize : std::uint8_t { Instruction, Line };

/// What `LOAD` is told.
struct LoadOptions {
    /// The image joins the program, and does not replace it.
    bool incremental = false;
    /// False to take only its names.
    bool code = true;
};

enum class LoadOutcome : std::uint8_t {
    /// The session has that image already. Memory holds its bytes again.
    Known,
    /// `Session::program` is another now, and the chip is at reset. Ranges and breakpoints stay if the image joined.
    NewProgram,
    /// The target has run, or the image overlaps the program: its bytes are in memory, and the names are as before.
    BytesOnly,
};

/// A loaded program on a machine: the one door that the command line and the window use.
/// Only `interrupt` may be called from another thread. Bad input throws InputError and changes nothing.
class Session {
public:
    explicit Session(const SessionOptions& options);
    /// Starts a run again from its first cycle, with its ranges and no limit. Its inputs come again at their cycles,
    /// until new input is given.
    explicit Session(const Run& run);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    [[nodiscard]] const std::shared_ptr<const Program>& program() const;
    /// The figures so far, and the last stop.
    [[nodiscard]] Run snapshot();
    [[nodiscard]] TargetSummary target() const;

    /// Receives what the firmware prints.
    void on_console(std::function<void(std::string_view)> listener);
    /// Receives what it writes to the ITM's stimulus ports.
    void on_itm(std::function<void(unsigned port, std::string_view)> listener);
    /// Queues bytes for the firmware to read from its console.
    void type(std::string_view bytes);
    /// Asked when the firmware would take a byte and none is queued. What it returns is queued.
    void on_input_wanted(std::function<std::string()> source);
    /// Called on reaching one of `breakpoints`. It may use every member that does not run the target, and returns
    /// false to carry on.
    void on_breakpoint(std::function<bool(Address)> listener);
    /// Called between slices of a run, every few milliseconds of host time, on the thread that runs. The listener
    /// may use every member that does not run the target.
    void on_progress(std::function<void()> listener);
    /// Alarms and watchpoints: see session/triggers.hpp.
    [[nodiscard]] Triggers& triggers();

    /// Each runs the target, within the session's limit. `until` stops before the instruction executes. A finished
    /// step ends as `until` too. Once the firmware has exited or faulted they repeat that stop, until `reset`.
    /// They throw InputError while a response of the workload is neither a function, a region nor a probe.
    Stop go(std::optional<Address> until = std::nullopt);
    Stop go_to_any(std::span<const Address> until);
    Stop step_into(StepSize size);
    Stop step_over(StepSize size);
    /// Throws InputError in the outermost function.
    Stop step_out();
    /// Runs to the first instruction boundary at or after a cycle, whatever the limit, and ends as `until`.
    Stop go_to_cycle(Cycles cycle);
    /// Runs to the first instruction of a row's slowest pass. The row is of the run that this session replays.
    Stop go_to_slowest(const Row& row);
    /// Runs to the end of the span, with figures and timeline for the span alone.
    Stop measure(CycleSpan span, TimelineOptions timeline);
    /// Ends the present run, if there is one, as `interrupted`. Safe in a signal handler.
    void interrupt();
    /// Resets the chip. Figures, ranges and breakpoints stay.
    void reset();
    /// It has not run since `reset`.
    [[nodiscard]] bool was_just_reset() const;

    /// Replaces the limit, and counts it from now.
    void set_limit(std::optional<Duration> limit);

    [[nodiscard]] Cycles cycles() const;
    [[nodiscard]] Seconds seconds() const { return time(); }
    [[nodiscard]] Picoseconds time() const;
    /// Cycles in a second, as it stands.
    [[nodiscard]] Hertz clock() const;

    [[nodiscard]] std::span<const NamedRange> ranges() const;
    void add_range(NamedRange range);
    void kill_ranges(std::span<const std::size_t> indexes);
    /// Probes, and whether the run is being recorded: see session/probes.hpp. It holds as long as `program` does.
    [[nodiscard]] Probes& probes();
    /// `PA RESET`. The timeline starts afresh too.
    void reset_figures();
    /// The slices so far stay, unless the period changes. A log of calls starts now.
    void set_timeline(TimelineOptions options);
    [[nodiscard]] const TimelineOptions& timeline_options() const;

    /// Throws InputError for an address in the middle of an instruction, which the target would never stand at.
    void check_instruction_start(Address address) const;
    [[nodiscard]] std::span<const Address> breakpoints() const;
    void set_breakpoints(std::vector<Address> addresses);

    [[nodiscard]] Address pc() const;
    /// Where the target stands, then its callers.
    [[nodiscard]] std::vector<Location> call_stack();
    [[nodiscard]] std::vector<sim::RegisterValue> registers() const;
    void set_register(std::string_view name, std::uint32_t value);
    void read_memory(Address address, std::span<std::uint8_t> bytes) const;
    void write_memory(Address address, std::span<const std::uint8_t> bytes);

    // The chip's surroundings, in session/surroundings.cpp. A program that is replaced stays alive with the session.

    /// These two hold until the next `load`, or write to XTAL. Names may be in any case.
    [[nodiscard]] std::span<const VirtualRegister> virtual_registers() const;
    [[nodiscard]] const VirtualRegister* find_virtual(std::string_view name) const;
    [[nodiscard]] double read_virtual(std::string_view name) const;
    /// A new XTAL makes a new `program`, with the same contents.
    void write_virtual(std::string_view name, double value);

    /// Takes "TIM2", "TIM2_IRQHandler", "SysTick", or the manual's number: "28". Gives what `raise_interrupt` takes.
    [[nodiscard]] unsigned find_interrupt(std::string_view name) const;
    void raise_interrupt(unsigned exception);

    /// `MAP`: adds memory for data wherever nothing answers in the range.
    void map_memory(AddressRange range);
    static constexpr const char* mapped_name = "mapped";
    /// The target's memories, then the ranges that were mapped, under that name.
    [[nodiscard]] std::vector<sim::MemorySpec> memory_map() const;
    /// `LOAD`. Whether to `reset` afterwards is the caller's choice.
    LoadOutcome load(const ImageFile& image, LoadOptions options);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace everycycle::analyzer
