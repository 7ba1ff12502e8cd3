#pragma once

#include "cortex_m/cpu.hpp"
#include "cortex_m/native/block.hpp"

namespace everycycle::sim::cortex_m::native {

/// Watches a short stretch of execution for a loop that only waits: one whose pass leaves registers, memory, devices
/// and timing as it found them. Every later pass must then be the same, so all those before the deadline are booked
/// at once.
class IdleProbe {
public:
    static constexpr Cycles longest_interval = Cycles{1} << 24;

    IdleProbe(Cpu& cpu, const Context& context) : cpu_(cpu), context_(context) {}

    /// The cycle at which to look next. Looks that find nothing come ever more rarely.
    [[nodiscard]] Cycles due() const { return due_; }
    [[nodiscard]] bool watching() const { return watching_; }
    /// Starts to watch, unless the deadline is too near to gain anything.
    void start();
    /// Called between blocks while it watches. May move time on, and may stop watching.
    void look();
    void give_up();

    /// What happens while it watches.
    void note_cost(InstructionCost& cost, const InstructionCost& addition) { costs_.emplace_back(&cost, addition); }
    void note_write(std::span<const std::uint8_t> old_bytes);
    /// Something whose effects it cannot see: a pass that includes it proves nothing.
    void note_unknown() { spoiled_ = true; }

private:
    /// Where the supposed pass began.
    struct Anchor {
        Registers registers;
        TimingState timing;
        Cycles cycle = 0;
        std::size_t trace_size = 0;
        std::uint64_t disturbances = 0;
        Counters counters;
    };

    void drop_anchor();
    [[nodiscard]] std::uint64_t disturbances() const;
    [[nodiscard]] bool back_at_anchor() const;
    void skip_passes();

    static constexpr Cycles shortest_interval = 256;

    Cpu& cpu_;
    const Context& context_;
    Cycles interval_ = shortest_interval;
    Cycles due_ = shortest_interval;
    bool watching_ = false;
    bool spoiled_ = false;
    unsigned looks_ = 0;
    Anchor anchor_;
    std::vector<std::pair<InstructionCost*, InstructionCost>> costs_;
    /// Each byte written since the anchor, with what it held then.
    std::vector<std::pair<const std::uint8_t*, std::uint8_t>> overwritten_;
};

} // namespace everycycle::sim::cortex_m::native
