#pragma once

#include "machine/counters.hpp"

#include <map>
#include <vector>

namespace everycycle::sim {

/// What instructions have cost, kept by address so that it outlasts their decoded form.
class SettledCosts {
public:
    /// All that was counted belongs to the one instruction.
    void add(Address address, const Counters& counted) {
        costs_[address].add({address, counted.instructions, counted.branches, counted.cycles});
    }
    void add(Address address, Cause cause, Cycles cycles) { costs_[address].cycles[cause] += cycles; }
    void clear() { costs_.clear(); }

    /// In address order.
    [[nodiscard]] std::vector<InstructionCost> list() const {
        std::vector<InstructionCost> costs;
        costs.reserve(costs_.size());
        for (const auto& [address, cost] : costs_) {
            costs.emplace_back(cost).address = address;
        }
        return costs;
    }

private:
    std::map<Address, InstructionCost> costs_;
};

} // namespace everycycle::sim
