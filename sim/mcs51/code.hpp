#pragma once

#include "machine/machine.hpp"
#include "machine/settled_costs.hpp"
#include "mcs51/code_memory.hpp"
#include "mcs51/direct_space.hpp"

namespace everycycle::sim::mcs51 {

/// The instructions decoded from code memory, and what they have cost.
class Code {
public:
    Code(const Machine& machine, const Spec& spec, const DirectSpace& direct, CodeMemory& memory)
        : machine_(machine), spec_(spec), direct_(direct), memory_(memory) {}

    /// At a flat address.
    [[nodiscard]] std::optional<Instruction> instruction_at(Address address) const;

    /// For a slot of the selected bank. False if it holds no instruction.
    bool decode(Slot& slot) { return slot.decoded || decode_anew(slot); }
    /// Whether a MOVX @Ri has been decoded.
    [[nodiscard]] bool uses_xdata_page() const { return uses_xdata_page_; }
    /// Drops all that is decoded, because something that it was made from has changed.
    void forget();
    void set_waits(std::uint8_t movx_stretch, std::uint8_t fetch_wait);

    /// Adds what a decoded instruction does when it is executed so often, and its condition holds so often.
    void count(Counters& total, const Slot& slot, std::uint64_t executions, std::uint64_t taken) const {
        total.instructions += executions;
        total.loads += slot.loads ? executions : 0;
        total.stores += slot.stores ? executions : 0;
        total.branches += slot.always_branches ? executions : taken;
        total.cycles[Cause::Execution] += executions * (slot.cycles - slot.stretch - fetch_wait_);
        total.cycles[Cause::BranchRefill] += taken * slot.taken_cycles;
        total.cycles[Cause::LoadStore] += executions * slot.stretch;
        total.cycles[Cause::FlashWait] += executions * fetch_wait_;
    }
    /// For cycles that no slot knows of.
    void add_cycles(Address address, Cause cause, Cycles cycles);
    /// Up to date.
    SettledCosts& costs();

    /// Whoever executes instructions adds them while the machine is counting.
    Counters counters;

private:
    bool decode_anew(Slot& slot);
    [[nodiscard]] Instruction return_of_function(Address entry) const;
    void set_cycles(Slot& slot, const Instruction& instruction) const;
    void bind_operands(Slot& slot, const Instruction& instruction) const;
    void bind_direct(Slot& slot, std::size_t index, std::uint8_t address, std::uint8_t bits) const;
    void mark_crossings(Slot& slot, const Instruction& instruction) const;
    [[nodiscard]] Handler choose_handler(const Slot& slot) const;
    [[nodiscard]] bool can_use_in_burst(std::uint8_t sfr) const;
    void settle_counts();

    const Machine& machine_;
    const Spec& spec_;
    const DirectSpace& direct_;
    CodeMemory& memory_;
    std::vector<Slot*> decoded_;
    SettledCosts settled_;
    bool uses_xdata_page_ = false;
    std::uint8_t movx_stretch_ = 0;
    std::uint8_t fetch_wait_ = 0;
};

} // namespace everycycle::sim::mcs51
