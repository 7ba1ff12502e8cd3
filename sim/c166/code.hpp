#pragma once

#include "c166/cpu.hpp"
#include "c166/spec.hpp"
#include "machine/machine.hpp"
#include "machine/settled_costs.hpp"

#include <unordered_map>
#include <unordered_set>

namespace everycycle::sim::c166 {

class MemoryMap;

/// The instructions decoded from memory, and what they have cost.
class Code {
public:
    Code(const Machine& machine, const Spec& spec, MemoryMap& map, const std::uint8_t* memory);

    /// Up to four, as the CPU would fetch them.
    [[nodiscard]] std::array<std::uint8_t, 4> bytes_at(Address address) const;
    /// False where the firmware has neither brought nor written anything.
    [[nodiscard]] bool has_code_at(Address address) const;
    [[nodiscard]] std::optional<Instruction> instruction_at(Address address) const;

    /// It stays at its place for as long as this object lives.
    Slot& slot_at(Address address, Context context = {});
    /// False if the slot holds no instruction.
    bool decode(Slot& slot) { return slot.decoded || decode_anew(slot); }
    /// Makes an indirect branch lead to an address.
    void aim(Slot& branch, Address address);
    /// Something that the slots were made from has changed. They are dropped by `refresh`, between two instructions.
    void invalidate() { stale_ = true; }
    /// True if they were.
    bool refresh() { return stale_ && forget(); }

    /// What some executions of a slot come to.
    [[nodiscard]] Counters counters_of(const Slot& slot, const SlotCounts& counts) const;
    void add_cycles(Address address, Cause cause, Cycles cycles) { settled_.add(address, cause, cycles); }
    /// Up to date.
    SettledCosts& costs();
    [[nodiscard]] int stack_growth(Address address) const;

private:
    /// Where an indirect branch has led.
    struct Landing {
        std::uint64_t key = ~std::uint64_t{0};
        Slot* slot = nullptr;
        std::uint8_t cycles = 0;
    };

    bool decode_anew(Slot& slot);
    [[nodiscard]] std::optional<Instruction> return_of(Address function) const;
    [[nodiscard]] bool straddles(Address address) const;
    void link(Slot& slot, std::optional<Address> target);
    bool forget();
    void settle_counts();

    const Machine& machine_;
    const Spec& spec_;
    MemoryMap& map_;
    const std::uint8_t* memory_;
    std::unordered_map<std::uint64_t, Slot> slots_;
    std::vector<Slot*> decoded_;
    std::vector<Landing> landings_;
    /// The target of an indirect branch that has not run yet.
    Slot nowhere_{.address = ~Address{0}};
    bool stale_ = false;
    SettledCosts settled_;
    /// Of the calls that push two words.
    std::unordered_set<Address> far_targets_;
};

} // namespace everycycle::sim::c166
