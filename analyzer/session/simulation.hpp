#pragma once

#include "profile/background_sink.hpp"
#include "profile/profiler.hpp"
#include "profile/task_names.hpp"
#include "target/board.hpp"

namespace everycycle::analyzer {

/// A board whose trace is being profiled.
class Simulation {
public:
    Simulation(Program program, const BoardOptions& options);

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

    [[nodiscard]] Profile profile();
    /// From the instruction at `address`, which is the next to run or one that was interrupted.
    [[nodiscard]] std::vector<Location> call_stack(Address address);
    [[nodiscard]] std::vector<Assumption> assumptions();

private:
    std::shared_ptr<Program> program_;
    std::shared_ptr<const Program> shared_program_ = program_;
    Board board_;
    Lookup lookup_;
    TaskNames task_names_;
    Profiler profiler_;
    BackgroundSink sink_;
};

} // namespace everycycle::analyzer
