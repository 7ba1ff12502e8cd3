#include "session/simulation.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace everycycle::analyzer {

Simulation::Simulation(Program program, Recipe recipe)
    : program_(std::make_shared<Program>(std::move(program))), options_(std::move(recipe.board)),
      board_(*program_, options_), journal_(board_, virtual_registers_, std::move(recipe.journal), recipe.span.end),
      lookup_(*program_),
      task_names_(*program_, lookup_, [this](Address address, auto bytes) { return core().peek(address, bytes); }),
      profiler_(*program_, machine().now(), {core().pc(), core().sp()}, machine().clock().rate()),
      probes_(*this, std::move(recipe.probe_changes)),
      sink_([this](std::span<const sim::TraceEvent> events) { profiler_.consume(events); }) {
    // The profiler has been told what the events of the first reset say.
    machine().trace().flush();
    machine().trace().connect(&sink_);
    // A rest for an alarm must be cheap, and `catch_up` comes before each look at the profile.
    machine().caller_flushes = true;
    machine().set_partition(profiler_.partition());
    profiler_.tracker().tree().watcher = &marks_;
    machine().task_probe = [this](Address) { return task_names_.probe(); };
    load_.emplace(std::move(recipe.workload), board_, *program_, virtual_registers_,
                  [this](const std::string& name, auto listener) { watch_passes(name, std::move(listener)); });
    sink_.before_batch = [this] {
        if (std::function<void()> delivery = load_->collect_mail()) {
            sink_.then(std::move(delivery));
        }
    };
    journal_.on_reset = [this] {
        catch_up();
        load_->restart();
    };
}

void Simulation::watch_passes(const std::string& name, std::function<void(CycleSpan)> listener) {
    const std::optional<Lookup::Named> named = lookup_.find(name);
    if (named && named->function != nullptr) {
        probes_.watch_function(named->address, std::move(listener));
    } else if (marks().find_region(name)) {
        probes_.watch_region(name, std::move(listener));
    } else {
        probes_.await_span(name, std::move(listener));
    }
}

void Simulation::check_workload() {
    load_->check_names([this](const std::string& name) {
        if (!probes_.lacks_span(name)) {
            return;
        }
        std::vector<std::string_view> names = marks().region_names();
        for (const Function& function : program_->functions) {
            names.emplace_back(function.name);
        }
        const auto is_inlined = std::ranges::count(program_->inlined_functions, name, &InlinedFunction::name) != 0;
        if (is_inlined) {
            throw InputError(fmt::format("'{}' was inlined, so it has no passes; mark it as a region", name));
        }
        const std::string near = did_you_mean(name, names);
        throw InputError(
            fmt::format("no function or region is named '{}'{}", name,
                        near.empty() ? "; a PROBE of that name must be set before the target runs" : near));
    });
}

void Simulation::catch_up() {
    machine().trace().flush();
    sink_.drain();
}

Profiler& Simulation::profiler() {
    catch_up();
    return profiler_;
}

void Simulation::apply_ranges() {
    if (profiler_.ranges_changed()) {
        profiler().apply_ranges(machine().now(), core().pc(), core().costs());
        machine().set_partition(profiler_.partition());
    }
}

void Simulation::set_timeline(TimelineOptions options) {
    if (options.period == 0) {
        throw InputError("the timeline's period must be at least one cycle");
    }
    for (const Watch& watch : options.watches) {
        const unsigned least = watch.type == Watch::Type::Float ? 4 : 1;
        if (!std::has_single_bit(watch.bytes) || watch.bytes < least || watch.bytes > sizeof(double)) {
            throw InputError(
                fmt::format("cannot watch '{}': its {} bytes are not one number", watch.name, watch.bytes));
        }
    }
    const TimelineOptions before = std::exchange(timeline_options_, std::move(options));
    profiler().tracker().call_limit = timeline_options_.call_limit;
    marks_.pass_limit = timeline_options_.call_limit;
    const auto logs = [](const TimelineOptions& each) {
        return each.granularity == TimelineOptions::Granularity::Events;
    };
    if (logs(before) != logs(timeline_options_)) {
        log_single_passes();
    }
    if (recorder_ && before.period == timeline_options_.period &&
        timeline_options_.granularity != TimelineOptions::Granularity::Totals) {
        catch_up();
        recorder_->set_watches(timeline_options_.watches);
    } else {
        restart_timeline();
    }
}

void Simulation::restart_timeline() {
    catch_up();
    slice_clock_.reset();
    recorder_.reset();
    const bool wanted = timeline_options_.granularity != TimelineOptions::Granularity::Totals;
    machine().set_counting(wanted);
    if (wanted) {
        slice_clock_.emplace(machine().now(), timeline_options_.period, program_->functions.size());
        recorder_.emplace(profiler().tracker(), timeline_options_, reading());
        if (!recording_) {
            recorder_->pause(reading());
        }
    }
}

Cycles Simulation::due() const {
    return std::min({journal_.due(), probes_.due(), slice_clock_ ? slice_clock_->due() : never});
}

bool Simulation::keep_up() {
    if (slice_clock_ && machine().now() >= slice_clock_->due()) {
        machine().trace().flush();
        sink_.then([this, end = reading(), is_full = slice_clock_->tick(machine().now())] {
            recorder_->end_slice(end);
            if (is_full) {
                recorder_->coarsen();
            }
        });
    }
    if (load_->is_crowded()) {
        catch_up();
        load_->settle();
    }
    probes_.keep_up();
    return journal_.keep_up();
}

MachineReading Simulation::reading() {
    MachineReading now{machine().now(), machine().clock().now(), core().counters()};
    for (const Watch& watch : timeline_options_.watches) {
        now.values.push_back(value_of(watch));
    }

    return now;
}

std::optional<double> Simulation::value_of(const Watch& watch) {
    std::array<std::uint8_t, sizeof(double)> buffer{};
    const std::span bytes = std::span{buffer}.first(watch.bytes);
    if (!core().peek(watch.address, bytes)) {
        return std::nullopt;
    }
    if (!program_->big_endian) {
        std::ranges::reverse(bytes);
    }
    std::uint64_t bits = 0;
    for (const std::uint8_t byte : bytes) {
        bits = bits << 8 | byte;
    }
    const unsigned unused = 64 - (watch.bit_count != 0 ? std::min<unsigned>(watch.bit_count, 64) : 8 * watch.bytes);
    bits = bits >> watch.first_bit % 64 << unused >> unused;
    switch (watch.type) {
    case Watch::Type::Unsigned: return static_cast<double>(bits);
    case Watch::Type::Signed: return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    case Watch::Type::Float: break;
    }
    const double value =
        unused == 0 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return std::isfinite(value) ? std::optional{value} : std::nullopt;
}

Timeline Simulation::timeline() {
    catch_up();
    return recorder_ ? recorder_->timeline(reading()) : Timeline{};
}

Recipe Simulation::recipe() {
    const auto changes = probes_.changes();
    return {options_,
            journal_.pages(),
            {first_recorded_, machine().now()},
            {changes.begin(), changes.end()},
            load_->workload()};
}

std::vector<Location> Simulation::call_stack(Address address) {
    constexpr std::size_t shown_limit = 256;
    std::vector<Caller> callers = profiler().callers(shown_limit);
    // A fault is shown where it happened, not in its handler.
    auto faulted =
        std::ranges::find_if(callers, [&](const Caller& each) { return each.interrupted && each.address == address; });
    if (faulted == callers.end()) {
        // A call through a bad pointer is blamed on the call, though the handler interrupted its target.
        constexpr Address longest_call = 4;
        faulted = std::ranges::adjacent_find(callers, [&](const Caller& target, const Caller& call) {
            return target.interrupted && call.address > address && call.address <= address + longest_call;
        });
        faulted += faulted == callers.end() ? 0 : 1;
    }
    if (address != core().pc() && faulted != callers.end()) {
        callers.erase(callers.begin(), std::next(faulted));
    }
    std::vector<Location> stack{lookup_.locate(address)};
    for (const Caller& caller : callers) {
        if (caller.address) {
            // A return address may lie on the line after the call, or in the next function.
            stack.push_back(lookup_.locate(*caller.address - (caller.interrupted ? 0 : 1)));
            stack.back().address = *caller.address;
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
