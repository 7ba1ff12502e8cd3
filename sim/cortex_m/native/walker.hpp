#pragma once

#include "cortex_m/cpu.hpp"

namespace everycycle::sim::cortex_m::native {

/// Executes code that has not yet run often enough to be worth translating. Start-up
/// code is such, and so are most of the places at which an event happens to stop a program.
class Walker {
public:
    explicit Walker(Cpu& cpu);

    /// There is no block for the place where the core stands. Says whether to walk rather than make one. A place
    /// to which a stop has led is the less likely to come again, and gets three times the walks.
    bool takes_turn(bool stop_has_led_here);
    [[nodiscard]] bool can_walk(const Instruction& instruction) const;
    /// Executes and retires an instruction, or returns false if it is one to hand over to the `Cpu`.
    bool step(const Instruction& instruction);
    /// A block would end after it.
    static bool ends_walk(const Instruction& instruction) {
        return instruction.flow != Flow::Straight || instruction.condition != Condition::Always;
    }

private:
    static constexpr int turns_per_walk = 3;

    [[nodiscard]] bool can_walk_from_here() const;
    void branch(const Instruction& instruction);

    Cpu& cpu_;
    Registers& regs_ = cpu_.registers();
    Ledger& ledger_ = cpu_.ledger();
    int turns_ = std::min(turns_per_walk * cpu_.machine().spec().walks_before_translation, 255);
    /// By the lower bits of the address, since a block was last made there.
    std::span<std::uint8_t> turns_used_;
};

} // namespace everycycle::sim::cortex_m::native
