#pragma once

#include "session/runner.hpp"

namespace everycycle::analyzer {

/// Throws InputError.
std::vector<sim::Stub> place_stubs(std::span<const StubOption> stubs, const Program& program);

struct Session::State {
    State(Program program, Recipe recipe);

    /// Throws InputError in the midst of an instruction.
    Simulation& at_rest();
    /// Throws InputError if the workload's answers could not be measured.
    Runner& ready_runner();
    /// Whether the simulation can be replaced without losing anything.
    [[nodiscard]] bool is_fresh() const;
    /// Builds the board anew, and gives it what the old one was given. Throws InputError, and then changes nothing.
    void rebuild(Program program, Recipe recipe, bool keeps_addresses);

    Controls controls;
    std::unique_ptr<Simulation> simulation;
    std::unique_ptr<Runner> runner;
    std::optional<Duration> limit;
    std::vector<StubOption> stubs;
    /// Callers may still point into them.
    std::vector<std::shared_ptr<const Program>> former_programs;
};

} // namespace everycycle::analyzer
