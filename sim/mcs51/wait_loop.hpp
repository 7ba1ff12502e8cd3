#pragma once

#include "mcs51/cpu.hpp"

#include <optional>
#include <vector>

namespace everycycle::sim::mcs51 {

/// Finds a loop that only waits, so that its passes can be counted without running them. Now and then it records a
/// few instructions; if they lead back to the same state with no effect on a peripheral, every later pass will too.
/// When it looks depends only on simulated time, never on how a run is sliced.
class WaitLoop {
public:
    struct Step {
        Slot* slot = nullptr;
        bool taken = false;
    };

    /// Call before each instruction or burst. `effects` is `Sfrs::effects`.
    void at_boundary(const Cpu& cpu, Cycles now, std::uint64_t effects) {
        if (phase_ != Phase::Running || now >= look_at_) {
            advance_phase(cpu, now, effects);
        }
    }
    /// The cycle at which a burst that starts now must end.
    [[nodiscard]] Cycles next_boundary(Cycles now) const;

    /// While it is, each instruction is to be executed by itself, and noted.
    [[nodiscard]] bool is_recording() const { return phase_ == Phase::Recording; }
    void note(Step step, const std::optional<TraceEvent>& event);

    /// An instruction has branched to itself, which is worth a look straight away.
    void suspect() { look_at_ = 0; }
    /// Something has changed that a recording may rest on.
    void start_over() { give_up(0); }

    /// True at the start of a pass of a loop that only waits.
    [[nodiscard]] bool can_skip(Cycles now) const;
    /// Counts as many passes as end before `until`, and returns their cycles.
    Cycles skip(Cycles now, Cycles until, Trace& trace);
    /// The loop that was last found, while it lasts.
    [[nodiscard]] std::span<const Step> pass() const;

private:
    enum class Phase : std::uint8_t { Running, Recording, Waiting };
    static constexpr std::size_t longest_pass = 96;
    static constexpr Cycles shortest_pause = 512;
    static constexpr Cycles longest_pause = 65536;

    void advance_phase(const Cpu& cpu, Cycles now, std::uint64_t effects);
    void give_up(Cycles look_at);

    Phase phase_ = Phase::Running;
    Cycles look_at_ = shortest_pause;
    Cycles pause_ = shortest_pause;

    /// The state at the start of the pass.
    Cpu::Cells cells_{};
    std::uint64_t effects_ = 0;
    Cycles began_ = 0;
    Cycles period_ = 0;
    std::vector<Step> steps_;
    std::vector<TraceEvent> events_;
};

} // namespace everycycle::sim::mcs51
