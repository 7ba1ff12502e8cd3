#pragma once

#include "machine/arena.hpp"
#include "machine/units.hpp"

namespace everycycle::sim::cortex_m {

/// Two-bit saturating counters, chosen by a branch's address: 0 and 1 guess that it is not taken, 2 and 3 that it is.
class BranchPredictor {
public:
    static constexpr std::uint8_t surely_taken = 3;

    explicit BranchPredictor(Arena& arena) : counters_(arena.make_zeroed<std::uint8_t>(counter_count)) {}

    /// It lies in the arena. A saturated counter that agrees with the branch stays as it is.
    std::uint8_t& counter(Address branch) { return counters_[branch / 2 % counter_count]; }

    /// Also learns the outcome.
    bool mispredicts(Address branch, bool taken) {
        std::uint8_t& confidence = counter(branch);
        const bool guessed_taken = confidence > surely_taken / 2;
        if (confidence != (taken ? surely_taken : 0)) {
            confidence = static_cast<std::uint8_t>(confidence + (taken ? 1 : -1));
            ++changes_;
        }
        return guessed_taken != taken;
    }

    /// How many outcomes have changed a counter.
    [[nodiscard]] std::uint64_t changes() const { return changes_; }

private:
    static constexpr std::size_t counter_count = 4096;

    std::span<std::uint8_t> counters_;
    std::uint64_t changes_ = 0;
};

} // namespace everycycle::sim::cortex_m
