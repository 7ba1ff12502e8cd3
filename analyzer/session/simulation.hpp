#pragma once

#include "load/driver.hpp"
#include "marks/mark_tracker.hpp"
#include "marks/recorded_figures.hpp"
#include "profile/background_sink.hpp"
#include "profile/profiler.hpp"
#include "profile/task_names.hpp"
#include "profile/timeline_recorder.hpp"
#include "session/journal.hpp"
#include "session/probes.hpp"

namespace everycycle::analyzer {

/// A board whose trace is being profiled.
class Simulation {
public:
    /// It replays the recipe's journal as it runs.
    Simulation(Program program, Recipe recipe);

    [[nodiscard]] const std::shared_ptr<const Program>& program() const { return shared_program_; }
    [[nodiscard]] const Lookup& lookup() const { return lookup_; }
    [[nodiscard]] Board& board() { return board_; }
    [[nodiscard]] sim::Machine& machine() { return board_.machine(); }
    [[nodiscard]] sim::Core& core() { return machine().core(); }

    /// Has caught up with the machine, and stays so until that runs again.
    [[nodiscard]] Profiler& profiler();
    [[nodiscard]] std::span<const NamedRange> ranges() const { return profiler_.ranges(); }
    /// Brings changes to the ranges into effect. Any number of them costs the engine one fresh start.
    void apply_ranges();
    void reset_figures();

    [[nodiscard]] Probes& probes() { return probes_; }
    /// Has caught up, like `profiler`.
    [[nodiscard]] MarkTracker& marks();
    [[nodiscard]] bool recording() const { return recording_; }
    /// For `Probes`, which notes it for a replay.
    void set_recording(bool on);

    /// Throws InputError.
    void set_timeline(TimelineOptions options);
    [[nodiscard]] const TimelineOptions& timeline_options() const { return timeline_options_; }
    [[nodiscard]] VirtualRegisters& virtual_registers() { return virtual_registers_; }
    [[nodiscard]] Journal& journal() { return journal_; }
    /// The next cycle at which the machine must rest for `keep_up`.
    [[nodiscard]] Cycles due() const;
    /// Serves the timeline and the journal. Returns whether the latter had input.
    bool keep_up();

    /// Throws InputError while the workload names a function or region that is not there.
    void check_workload();

    /// The firmware has `ended` if it can never go on.
    [[nodiscard]] Profile profile(bool ended);
    [[nodiscard]] Timeline timeline();
    [[nodiscard]] Recipe recipe();
    /// From the instruction at `address`, which is the next to run or one that was interrupted.
    [[nodiscard]] std::vector<Location> call_stack(Address address);
    [[nodiscard]] std::vector<Assumption> assumptions();

private:
    void catch_up();
    [[nodiscard]] MachineReading reading();
    [[nodiscard]] std::optional<double> value_of(const Watch& watch);
    void restart_timeline();
    void watch_passes(const std::string& name, std::function<void(CycleSpan)> listener);
    // recording.cpp
    [[nodiscard]] Profile stretch();
    void restart_stretch(bool keep_new);
    void start_afresh();
    void log_single_passes();

    std::shared_ptr<Program> program_;
    std::shared_ptr<const Program> shared_program_ = program_;
    BoardOptions options_;
    Board board_;
    VirtualRegisters virtual_registers_{board_};
    Journal journal_;
    Lookup lookup_;
    TaskNames task_names_;
    Profiler profiler_;
    MarkTracker marks_{*program_, lookup_};
    Probes probes_;
    bool recording_ = true;
    RecordedFigures recorded_;
    Cycles reset_at_ = machine().now();
    Cycles first_recorded_ = reset_at_;
    TimelineOptions timeline_options_;
    std::optional<SliceClock> slice_clock_;
    /// Belongs to the profile's thread, like the profiler.
    std::optional<TimelineRecorder> recorder_;
    /// Always there, once the simulation is built. The profile's thread calls into it.
    std::optional<LoadDriver> load_;
    BackgroundSink sink_;
};

} // namespace everycycle::analyzer
