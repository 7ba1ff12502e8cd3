#include "session/state.hpp"

#include "machine/error.hpp"

namespace everycycle::analyzer {

std::vector<sim::Stub> place_stubs(std::span<const StubOption> stubs, const Program& program) {
    std::vector<sim::Stub> placed;
    placed.reserve(stubs.size());
    for (const StubOption& stub : stubs) {
        placed.push_back({Lookup{program}.function(stub.function).entry, stub.result, stub.cycles});
    }
    return placed;
}

Session::State::State(Program program, Recipe recipe)
    : simulation(std::make_unique<Simulation>(std::move(program), std::move(recipe))),
      runner(std::make_unique<Runner>(*simulation, controls)) {}

Simulation& Session::State::at_rest() {
    if (runner->is_mid_instruction()) {
        throw InputError("that cannot be done in the midst of an instruction, just before its read");
    }
    return *simulation;
}

Runner& Session::State::ready_runner() {
    simulation->check_workload();
    return *runner;
}

bool Session::State::is_fresh() const { return simulation->machine().now() == 0 && !runner->is_running(); }

void Session::State::rebuild(Program program, Recipe recipe, bool keeps_addresses) {
    recipe.probe_changes.clear();
    auto fresh = std::make_unique<Simulation>(std::move(program), std::move(recipe));
    fresh->keep_up();
    TimelineOptions timeline = simulation->timeline_options();
    std::vector<Address> breakpoints;
    if (keeps_addresses) {
        for (const NamedRange& range : simulation->ranges()) {
            fresh->profiler().add_range(range);
        }
        breakpoints.assign(runner->breakpoints().begin(), runner->breakpoints().end());
    } else {
        timeline.watches.clear();
    }
    fresh->probes().take_over(simulation->probes(), keeps_addresses);
    fresh->set_timeline(std::move(timeline));
    fresh->machine().console = std::move(simulation->machine().console);
    fresh->machine().itm = std::move(simulation->machine().itm);
    fresh->journal().input_source = std::move(simulation->journal().input_source);

    former_programs.push_back(simulation->program());
    runner = std::make_unique<Runner>(*fresh, controls);
    simulation = std::move(fresh);
    runner->set_limit(limit);
    runner->set_breakpoints(std::move(breakpoints));
}

} // namespace everycycle::analyzer
