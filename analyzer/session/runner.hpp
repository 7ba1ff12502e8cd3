#pragma once

#include "session.hpp"
#include "session/sentry.hpp"
#include "session/simulation.hpp"

#include <atomic>
#include <chrono>

namespace everycycle::analyzer {

/// What the user of a session has asked for. It outlasts the simulation, which loading another program replaces.
struct Controls {
    std::function<void()> on_progress = [] {};
    std::function<bool(Address)> on_breakpoint = [](Address) { return true; };
    Triggers triggers;
    std::atomic<bool> interrupted = false;
};

/// Runs a simulation in slices, and decides where it stops. Its members mean what those of `Session` do.
class Runner {
public:
    Runner(Simulation& simulation, Controls& controls);

    Stop go(std::span<const Address> until);
    Stop go_to_cycle(Cycles cycle);
    Stop step(StepSize size, bool over_calls);
    Stop step_out();
    [[nodiscard]] bool is_running() const { return running_; }
    [[nodiscard]] bool is_mid_instruction() const { return sentry_.is_mid_instruction(); }

    void set_limit(std::optional<Duration> limit);
    /// The debugger has reset the chip or moved its program counter, so what ended the firmware is past.
    void revive();
    /// While it runs, and before it has, as if it had been interrupted.
    [[nodiscard]] Stop last_stop() const;

    [[nodiscard]] std::span<const Address> breakpoints() const { return breakpoints_; }
    void set_breakpoints(std::vector<Address> addresses);

private:
    using HostClock = std::chrono::steady_clock;

    /// A frame to get back to.
    struct Level {
        const Activity* activity = nullptr;
        std::size_t frame = 0;
    };

    Stop attempt(const std::function<std::optional<Stop>()>& action);
    // Each of these gives nothing once it has done its part, or else what stopped it.
    std::optional<Stop> run_to(std::span<const Address> addresses);
    std::optional<Stop> step_instruction();
    std::optional<Stop> step_line(bool over_calls);
    std::optional<Stop> return_to(Level level);
    std::optional<Stop> run_slice(bool single_step);
    std::optional<Stop> reach_breakpoint(Stop stop);

    [[nodiscard]] Level present_level() const;
    [[nodiscard]] std::optional<Address> way_back(Level level) const;
    [[nodiscard]] Cycles limit_cycle() const;
    void aim_at(std::vector<Address> addresses);
    void hold_back();
    void pace();

    Simulation& simulation_;
    sim::Machine& machine_;
    Controls& controls_;
    Sentry sentry_;
    std::optional<Duration> limit_;
    /// Cuts a slice short when a slower clock has brought a time limit or an alarm into it.
    sim::Event early_limit_;
    Cycles slice_end_ = 0;
    Cycles slice_length_;
    Cycles paced_at_ = 0;
    Picoseconds paced_time_{0};
    unsigned pieces_ = 0;
    HostClock::time_point slice_began_;
    HostClock::time_point reported_at_;
    bool running_ = false;

    std::vector<Address> breakpoints_;
    std::vector<Address> aims_;
    /// A breakpoint has no hold on the place and cycle at which the target has rested already.
    std::optional<std::pair<Address, Cycles>> rested_at_;
    std::optional<Stop> last_stop_;
};

} // namespace everycycle::analyzer
