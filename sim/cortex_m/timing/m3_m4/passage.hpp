#pragma once

#include "cortex_m/timing/m3_m4/rules.hpp"
#include "cortex_m/timing/m3_m4/state.hpp"

namespace everycycle::sim::cortex_m::m3_m4 {

/// Takes one instruction through fetch, decode and execute, cycle by cycle: from the cycle in which the one before it
/// issued to the cycle in which it does, or for a taken branch to the cycle in which its target is decoded.
class Passage {
public:
    Passage(const Variant& variant, const MemoryWaits& waits, TimingState state, const Instruction& instruction,
            const Facts& facts, const Instruction& next);

    Step run();

private:
    using Costs = ByCause<std::uint16_t>;

    // Time
    void end_cycle(bool fetches, std::optional<Address> in_vain = {});
    void count_down();

    // Fetch and decode
    void start();
    void wait_for_issue();
    void decode_branch();
    void follow_branch();
    /// Fetches until `instruction` can be decoded. The first `paid` cycles are charged elsewhere.
    void refill(const Instruction& instruction, unsigned paid);
    [[nodiscard]] bool branches_in_decode() const;
    [[nodiscard]] bool may_overlap() const;
    [[nodiscard]] bool fpu_is_ready() const;

    // Execute
    void execute();
    void compute(Costs& own);
    void transfer(Costs& own);
    [[nodiscard]] bool shares_bus_with_fetches() const;
    /// The cycles by which it issues before it can put out an address.
    [[nodiscard]] unsigned lead() const { return std::max(shared_, 1U) - 1; }

    // What the next instruction inherits
    void note_hazards();
    void note_overlap();
    [[nodiscard]] bool may_stall() const;
    [[nodiscard]] bool makes_lr_late() const;
    [[nodiscard]] TimingState saved();

    /// A conditional branch outside an IT block is executed even when it is not taken.
    [[nodiscard]] bool is_skipped() const { return !facts_.executed && instruction_.it.active(); }
    [[nodiscard]] bool does_nothing() const { return instruction_.timing == TimingClass::Nop || is_skipped(); }

    const Variant& variant_;

    const Instruction& instruction_;
    const Facts& facts_;
    const Instruction& next_;
    const State before_;
    State after_;
    Costs cycles_;

    FlashPort flash_;
    FetchQueue queue_;
    /// These are the fields of `State` that change from cycle to cycle.
    unsigned executing_;
    unsigned data_on_bus_;
    bool data_is_late_;
    bool just_wrote_;
    unsigned writing_;
    unsigned fpu_working_;
    Reg fpu_result_;
    unsigned lane_;

    /// For how long the instruction before it stays in execute after it has issued.
    unsigned shared_ = 0;
    /// Its data phase, in the first cycle of which the next instruction may issue.
    unsigned data_phase_ = 1;
    /// Its address had to wait for the bus, and its base was written back meanwhile.
    bool address_waited_ = false;
    /// The cycles of a refill in which the flash made the fetch wait.
    unsigned flash_cycles_ = 0;
    /// The halfword after a narrow instruction was in the decoder with it.
    bool sees_next_ = false;
    /// The queue already holds the target of this branch.
    bool redirected_ = false;
};

} // namespace everycycle::sim::cortex_m::m3_m4
