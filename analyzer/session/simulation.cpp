#include "session/simulation.hpp"

#include <algorithm>

namespace everycycle::analyzer {

Simulation::Simulation(Program program, const BoardOptions& options)
    : program_(std::make_shared<Program>(std::move(program))), board_(*program_, options), lookup_(*program_),
      task_names_(*program_, lookup_, [this](Address address, auto bytes) { return core().peek(address, bytes); }),
      profiler_(*program_, machine().now(), {core().pc(), core().sp()}, machine().clock().rate()),
      sink_([this](std::span<const sim::TraceEvent> events) { profiler_.consume(events); }) {
    // The profiler has been told what the events of the first reset say.
    machine().trace().flush();
    machine().trace().connect(&sink_);
    machine().set_partition(profiler_.partition());
    machine().task_probe = [this](Address) { return task_names_.probe(); };
}

Profiler& Simulation::profiler() {
    machine().trace().flush();
    sink_.drain();
    return profiler_;
}

void Simulation::apply_ranges() {
    if (profiler_.ranges_changed()) {
        profiler().apply_ranges(machine().now(), core().pc(), core().costs());
        machine().set_partition(profiler_.partition());
    }
}

void Simulation::reset_figures() {
    profiler().reset_figures(machine().now());
    core().clear_costs();
}

Profile Simulation::profile() {
    apply_ranges();
    const std::uint32_t present_identity = task_names_.probe();
    return profiler().profile({
        .cycle = machine().now(),
        .costs = core().costs(),
        .stack_growth = [&](Address instruction) { return core().stack_growth(instruction); },
        .exception_name = [&](unsigned number) { return board_.exception_name(number); },
        .task_names = task_names_.names(),
        .present_identity = present_identity,
    });
}

std::vector<Location> Simulation::call_stack(Address address) {
    constexpr std::size_t shown_limit = 256;
    std::vector<Caller> callers = profiler().callers(shown_limit);
    // A fault is shown where it happened, not in its handler.
    if (const auto faulted = std::ranges::find(callers, address, &Caller::address);
        address != core().pc() && faulted != callers.end()) {
        callers.erase(callers.begin(), std::next(faulted));
    }
    std::vector<Location> stack{lookup_.locate(address)};
    for (const Caller& caller : callers) {
        if (caller.address) {
            stack.push_back(lookup_.locate(*caller.address));
        } else if (caller.function < program_->functions.size()) {
            const Function& function = program_->functions[caller.function];
            stack.push_back({.address = function.entry, .function = function.name});
        }
    }
    return stack;
}

std::vector<Assumption> Simulation::assumptions() {
    std::vector<Assumption> all;
    for (const std::string& note : program_->notes) {
        all.push_back({note});
    }
    for (const sim::Assumption& each : machine().assumptions()) {
        all.push_back({
            .text = each.text,
            .location = each.instruction ? std::optional{lookup_.locate(*each.instruction)} : std::nullopt,
            .register_name = each.address ? board_.register_name(*each.address) : "",
            .address = each.address,
            .value = each.value,
        });
    }
    for (const std::string& note : profiler().limits_passed()) {
        all.push_back({note});
    }
    return all;
}

} // namespace everycycle::analyzer
