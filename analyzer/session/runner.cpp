#include "session/runner.hpp"

#include "machine/error.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace everycycle::analyzer {
namespace {

constexpr Cycles shortest_slice = Cycles{1} << 14;
/// Skipping idle time makes any slice look cheap. This one is still prompt if the firmware then gets busy.
constexpr Cycles longest_slice = Cycles{1} << 23;
constexpr std::chrono::milliseconds slice_time{4};
/// Picoseconds do not count much further.
constexpr std::chrono::hours end_of_time{2500};

} // namespace

Runner::Runner(Simulation& simulation, Controls& controls)
    : simulation_(simulation), machine_(simulation.machine()), controls_(controls),
      sentry_(controls.triggers, machine_, simulation.virtual_registers(), simulation.journal()),
      early_limit_(
          machine_.scheduler(), [this](Cycles) { machine_.stop({.reason = StopReason::Limit}); },
          sim::Event::Effect::InterruptOnly),
      slice_length_(shortest_slice) {
    machine_.clock().on_change([this] {
        early_limit_.cancel();
        if (const Cycles end = std::min(limit_cycle(), sentry_.next_alarm()); end < slice_end_) {
            early_limit_.schedule_at(end);
        }
    });
}

Stop Runner::go(std::span<const Address> until) {
    return attempt([&] {
        const std::optional<Stop> stop = run_to(until);
        return stop && stop->reason == StopReason::Breakpoint && std::ranges::count(until, stop->address) != 0
                   ? std::nullopt
                   : stop;
    });
}

Stop Runner::go_to_cycle(Cycles cycle) {
    const std::optional<Duration> limit = std::exchange(limit_, cycle);
    Stop stop = attempt([&] {
        std::optional<Stop> early;
        // The firmware's own breakpoints were run past before.
        do {
            early = run_to({});
        } while (early->reason == StopReason::Breakpoint && !early->message.empty());
        return early->reason == StopReason::Limit ? std::nullopt : early;
    });
    limit_ = limit;
    return stop;
}

Stop Runner::step(StepSize size, bool over_calls) {
    rested_at_ = {machine_.core().pc(), machine_.now()};
    return attempt([&] {
        if (size == StepSize::Line && simulation_.program()->line_at(machine_.core().pc())) {
            return step_line(over_calls);
        }
        const Level level = present_level();
        const std::optional<Stop> stop = step_instruction();
        return stop || !over_calls ? stop : return_to(level);
    });
}

Stop Runner::step_out() {
    const auto nest = simulation_.profiler().tracker().nest();
    Level level = present_level();
    while (level.activity->stack.passes().frames()[level.frame].has(Frame::Tail)) {
        --level.frame;
    }
    if (--level.frame == 0) {
        if (nest.size() == 1) {
            throw InputError("there is no caller to step out to");
        }
        level.activity = nest[nest.size() - 2];
        level.frame = level.activity->stack.passes().frames().size();
    }
    rested_at_ = {machine_.core().pc(), machine_.now()};
    return attempt([&] { return return_to(level); });
}

Stop Runner::attempt(const std::function<std::optional<Stop>()>& action) {
    if (last_stop_ && (last_stop_->reason == StopReason::Exit || last_stop_->reason == StopReason::Fault)) {
        return *last_stop_;
    }
    if (running_) {
        throw InputError("the target is running already");
    }
    last_stop_.reset();
    controls_.interrupted = false;
    paced_at_ = machine_.now();
    slice_began_ = reported_at_ = HostClock::now();
    std::optional<Stop> early;
    running_ = true;
    try {
        early = action();
    } catch (...) {
        running_ = false;
        throw;
    }
    running_ = false;
    Stop stop = early.value_or(Stop{.reason = StopReason::Until, .address = machine_.core().pc()});
    if (stop.reason == StopReason::Limit) {
        stop = machine_.core().unresolved_fault().value_or(stop);
    }
    if (stop.reason == StopReason::Limit && machine_.clock().now() >= end_of_time) {
        stop.message = "no run can last more than 2,500 hours";
    } else if (stop.reason == StopReason::Limit || stop.reason == StopReason::Halted) {
        const std::string hint = simulation_.board().input_hint();
        stop.message += (stop.message.empty() || hint.empty() ? "" : ". ") + hint;
    }
    if (stop.reason == StopReason::Until) {
        rested_at_ = {stop.address, machine_.now()};
    }
    last_stop_ = stop;
    return stop;
}

std::optional<Stop> Runner::run_to(std::span<const Address> addresses) {
    aim_at({addresses.begin(), addresses.end()});
    std::optional<Stop> stop;
    while (!stop) {
        stop = run_slice(false);
    }
    return stop->reason == StopReason::Until ? std::nullopt : stop;
}

std::optional<Stop> Runner::step_instruction() {
    aim_at({});
    const Cycles began = machine_.now();
    const Address from = machine_.core().pc();
    std::optional<Stop> stop;
    do {
        stop = run_slice(true);
    } while (!stop && ((machine_.now() == began && machine_.core().pc() == from) ||
                       simulation_.profiler().tracker().is_asleep()));
    return stop;
}

std::optional<Stop> Runner::step_line(bool over_calls) {
    const Program& program = *simulation_.program();
    const Address from = machine_.core().pc();
    const std::optional<SourceLine> first_line = program.line_at(from);
    while (true) {
        const Level level = present_level();
        std::optional<Stop> stop = step_instruction();
        // Interrupts, and callees that have no source, are stepped over in any case.
        if (!stop &&
            (over_calls || present_level().activity != level.activity || !program.line_at(machine_.core().pc()))) {
            stop = return_to(level);
        }
        const std::optional<SourceLine> line = program.line_at(machine_.core().pc());
        if (stop || machine_.core().pc() == from || (line && line != first_line) ||
            (!line && present_level().frame < level.frame)) {
            return stop;
        }
    }
}

std::optional<Stop> Runner::return_to(Level level) {
    // Steps spare the engine a fresh start, and see a helper come back to somewhere else than its return address.
    constexpr int steps_before_running = 100;
    for (int round = 0;; ++round) {
        const std::optional<Address> address = way_back(level);
        if (!address) {
            return std::nullopt;
        }
        if (std::optional<Stop> stop = round < steps_before_running ? step_instruction() : run_to({&*address, 1})) {
            return stop;
        }
    }
}

Runner::Level Runner::present_level() const {
    const Activity* running = simulation_.profiler().tracker().nest().back();
    return {running, running->stack.passes().frames().size()};
}

std::optional<Address> Runner::way_back(Level level) const {
    const bool is_running = present_level().activity == level.activity;
    const PassStack<Frame>& frames = level.activity->stack.passes().frames();
    for (std::size_t index = level.frame + 1; index <= frames.size(); ++index) {
        if (!frames[index].has(Frame::Tail)) {
            return frames[index].link;
        }
    }
    if (!is_running && level.activity->interrupted_at) {
        return level.activity->interrupted_at->pc;
    }
    return std::nullopt;
}

std::optional<Stop> Runner::run_slice(bool single_step) {
    simulation_.keep_up();
    const Cycles start = machine_.now();
    const Address from = machine_.core().pc();
    if (controls_.interrupted || start >= limit_cycle()) {
        return Stop{.reason = controls_.interrupted ? StopReason::Interrupted : StopReason::Limit, .address = from};
    }
    simulation_.apply_ranges();
    simulation_.probes().apply();
    const Sentry::Orders orders = sentry_.post();
    const Cycles end = slice_end_ = std::min({limit_cycle(), simulation_.due(), orders.rest_at, start + slice_length_});
    const Stop stop = single_step || orders.single_step ? machine_.step(end) : machine_.run(end);
    slice_end_ = 0;
    early_limit_.cancel();

    // What had ended in the run that is being replayed went on, if there is input.
    const bool had_input = simulation_.keep_up();
    const bool triggered = sentry_.report(machine_.now() != start || machine_.core().pc() != from);
    std::optional<Stop> outcome;
    // The firmware's own breakpoint instruction comes with a message.
    if (stop.reason == StopReason::Breakpoint) {
        outcome = stop.message.empty() ? reach_breakpoint(stop) : stop;
    } else if (stop.reason != StopReason::Limit && !had_input) {
        outcome = stop;
    }
    if (triggered && (!outcome || outcome->reason == StopReason::Until)) {
        outcome = {.reason = StopReason::Breakpoint, .address = machine_.core().pc()};
    }
    if (!outcome) {
        pace();
    }
    return outcome;
}

std::optional<Stop> Runner::reach_breakpoint(Stop stop) {
    const std::pair here{stop.address, machine_.now()};
    if (std::exchange(rested_at_, here) == here) {
        return std::nullopt;
    }
    const bool breaks =
        std::ranges::find(breakpoints_, stop.address) != breakpoints_.end() && controls_.on_breakpoint(stop.address);
    stop.reason = breaks ? StopReason::Breakpoint : StopReason::Until;
    return breaks || std::ranges::count(aims_, stop.address) != 0 ? std::optional{std::move(stop)} : std::nullopt;
}

void Runner::pace() {
    // Alarms can cut a slice into many pieces, and reading the host's clock takes long beside one.
    constexpr unsigned most_pieces = 32;
    const bool is_whole = machine_.now() - paced_at_ >= slice_length_;
    if (!is_whole && ++pieces_ < most_pieces) {
        return;
    }
    hold_back();
    const HostClock::time_point now = HostClock::now();
    if (const bool was_quick = now - slice_began_ < slice_time; is_whole || !was_quick) {
        slice_length_ = std::clamp(was_quick ? slice_length_ * 2 : slice_length_ / 2, shortest_slice, longest_slice);
    }
    pieces_ = 0;
    paced_at_ = machine_.now();
    slice_began_ = now;
    if (now - reported_at_ >= slice_time) {
        controls_.on_progress();
        slice_began_ = reported_at_ = HostClock::now();
    }
}

/// Firmware that waits for a person skips days in a second, and would come to the end of time before they act.
void Runner::hold_back() {
    constexpr std::chrono::hours unhindered{100};
    constexpr int times_real_time = 100;
    constexpr Picoseconds longest_nap = std::chrono::milliseconds{50};
    const Picoseconds time = machine_.clock().now();
    const Picoseconds passed = time - std::exchange(paced_time_, time);
    if (!limit_ && time > unhindered) {
        std::this_thread::sleep_for(std::min(passed / times_real_time, longest_nap));
    }
}

void Runner::set_limit(std::optional<Duration> limit) {
    const auto from_now = [](auto length, auto now, auto most) { return now + std::min(length, most - now); };
    limit_.reset();
    if (const auto* cycles = limit ? std::get_if<Cycles>(&*limit) : nullptr) {
        limit_ = from_now(*cycles, machine_.now(), never);
    } else if (limit) {
        limit_ = from_now(std::get<Picoseconds>(*limit), machine_.clock().now(), Picoseconds::max());
    }
}

Cycles Runner::limit_cycle() const {
    const auto* cycles = limit_ ? std::get_if<Cycles>(&*limit_) : nullptr;
    const auto* time = limit_ ? std::get_if<Picoseconds>(&*limit_) : nullptr;
    const Cycles in_time =
        machine_.clock().cycle_at(std::min<Picoseconds>(time != nullptr ? *time : end_of_time, end_of_time));
    return cycles != nullptr ? std::min(*cycles, in_time) : in_time;
}

void Runner::revive() {
    last_stop_.reset();
    rested_at_.reset();
}

Stop Runner::last_stop() const {
    return last_stop_.value_or(Stop{.reason = StopReason::Interrupted, .address = machine_.core().pc()});
}

void Runner::set_breakpoints(std::vector<Address> addresses) {
    breakpoints_ = std::move(addresses);
    aim_at(aims_);
}

void Runner::aim_at(std::vector<Address> addresses) {
    aims_ = std::move(addresses);
    std::set<Address> all{breakpoints_.begin(), breakpoints_.end()};
    all.insert(aims_.begin(), aims_.end());
    machine_.set_breakpoints(std::move(all));
}

} // namespace everycycle::analyzer
