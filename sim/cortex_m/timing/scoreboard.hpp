#pragma once

#include "cortex_m/instruction.hpp"

#include <algorithm>
#include <array>

namespace everycycle::sim::cortex_m {

/// Bit n stands for core register n, and bit 32 + n for single FP register n. A model may give 16 to 31 a meaning.
using ResultSet = std::uint64_t;
constexpr ResultSet fp_results(std::uint32_t singles) { return ResultSet{singles} << 32U; }

/// The results that are on their way, each with the cycle, counted from now, in which it can be used.
class Scoreboard {
public:
    static constexpr unsigned saved_bits = 54;
    /// What `ready` gives for results that were there before now.
    static constexpr int long_ago = -1;

    explicit Scoreboard(std::uint64_t saved = 0) {
        for (; saved != 0; saved >>= entry_bits) {
            const auto result = static_cast<unsigned>(saved >> time_bits) % ready_.size();
            pending_ |= ResultSet{1} << result;
            ready_[result] = static_cast<std::int8_t>(saved % (1U << time_bits)) + long_ago;
        }
    }

    /// Where there are too many, those that are ready first are left out.
    [[nodiscard]] std::uint64_t saved() const {
        ResultSet kept = pending_;
        for (int time = 0; std::popcount(kept) > static_cast<int>(saved_bits / entry_bits); ++time) {
            kept &= later_than(time);
        }
        std::uint64_t saved = 0;
        for_each(kept, [&](unsigned result) {
            const auto time = static_cast<unsigned>(std::min(ready_[result] - long_ago, (1 << time_bits) - 1));
            saved = saved << entry_bits | result << time_bits | time;
        });
        return saved;
    }

    /// When the last of them is ready.
    [[nodiscard]] int ready(ResultSet results) const {
        int latest = long_ago;
        for_each(pending_ & results, [&](unsigned result) { latest = std::max<int>(latest, ready_[result]); });
        return latest;
    }

    [[nodiscard]] ResultSet later_than(int time) const {
        ResultSet later = 0;
        for_each(pending_, [&](unsigned result) { later |= ResultSet{ready_[result] > time} << result; });
        return later;
    }

    void expect(ResultSet results, int time) {
        pending_ |= results;
        for_each(results, [&](unsigned result) { ready_[result] = static_cast<std::int8_t>(time); });
    }

    void keep_only(ResultSet results) { pending_ &= results; }

    void elapse(int cycles) {
        keep_only(later_than(cycles + long_ago));
        for_each(pending_,
                 [&](unsigned result) { ready_[result] = static_cast<std::int8_t>(ready_[result] - cycles); });
    }

private:
    static constexpr unsigned time_bits = 3;
    static constexpr unsigned entry_bits = 6 + time_bits;

    template <typename Visit> static void for_each(ResultSet results, Visit visit) {
        for (; results != 0; results &= results - 1) {
            visit(static_cast<unsigned>(std::countr_zero(results)));
        }
    }

    ResultSet pending_ = 0;
    std::array<std::int8_t, 64> ready_{};
};

} // namespace everycycle::sim::cortex_m
