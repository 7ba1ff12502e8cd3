#pragma once

#include "cortex_m/registers.hpp"
#include "cortex_m/timing/branch_predictor.hpp"
#include "cortex_m/timing/flash_cache.hpp"
#include "cortex_m/timing/timing.hpp"
#include "machine/machine.hpp"

#include <unordered_map>

namespace everycycle::sim::cortex_m {

/// What happened in one execution of an instruction.
struct Outcome {
    Facts facts;
    /// The lowest address of a transfer.
    Address data_address = 0;
    /// Rn and Rm before it ran, where its timing depends on them.
    std::uint32_t rn = 0;
    std::uint32_t rm = 0;
};

/// Fetches instructions and accounts for them: time, cost by address, and the trace.
class Ledger {
public:
    Ledger(Machine& machine, Registers& registers);

    [[nodiscard]] const Features& features() const { return features_; }
    [[nodiscard]] Instruction fetch(Address address, ItState it) const;

    /// Books an instruction whose effects are done, and moves the PC and ITSTATE on. `next` is even. On arriving
    /// at a breakpoint it notes the fact and asks the scheduler for attention.
    void retire(const Instruction& instruction, const Outcome& outcome, Address next);
    /// Books an instruction that returns from an exception. It writes no trace event and leaves the PC alone.
    void retire_exception_return(const Instruction& instruction, const Outcome& outcome);
    /// Moves time to the end of a transfer that is about to reach a device, and runs the events due by then.
    /// The `retire` that follows adds only the rest.
    void advance_to_access(const Instruction& instruction, const Facts& facts);
    /// Books cycles that are no instruction's own, such as exception entry, and moves time on. An instruction that
    /// faults after `advance_to_access` is booked by the next call of this.
    void charge(Address address, Cause cause, Cycles cycles);

    /// Says whether a breakpoint was reached since the last call, perhaps inside an IT block.
    bool take_breakpoint();

    /// Returns true if it differs from the flash in force; the engine must then be invalidated.
    bool set_flash(FlashSpec flash);
    /// After the machine's partition or breakpoints have changed.
    void observers_changed();

    [[nodiscard]] const Timing& timing() const { return *timing_; }
    /// Reset it to its default when an exception is entered or left.
    TimingState& state() { return state_; }
    FlashCache& flash_cache() { return flash_cache_; }
    BranchPredictor& predictor() { return predictor_; }

    InstructionCost& cost_at(Address address);
    [[nodiscard]] std::vector<InstructionCost> costs() const;
    void clear_costs();

private:
    struct Site;
    Site& site_of(const Instruction& instruction);
    void book(Site& site, const Instruction& instruction, const Outcome& outcome, const Instruction& next);

    Machine& machine_;
    Registers& registers_;
    Features features_;
    FlashSpec flash_;
    std::unique_ptr<Timing> timing_;
    TimingState state_;
    FlashCache flash_cache_;
    BranchPredictor predictor_;
    std::unordered_map<Address, InstructionCost> costs_;
};

} // namespace everycycle::sim::cortex_m
