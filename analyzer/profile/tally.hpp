#pragma once

#include "profile/profile.hpp"

#include <bit>
#include <vector>

namespace everycycle::analyzer {

/// The three lengths of a pass, or their sums.
struct Lengths {
    Cycles self = 0;
    Cycles inclusive = 0;
    Cycles elapsed = 0;
};

inline Seconds to_seconds(Cycles cycles, Hertz rate) {
    return Seconds{static_cast<double>(cycles) / static_cast<double>(rate.value)};
}

/// Turns a growing total of cycles into time. It needs attention only when the clock changes.
class Timekeeper {
public:
    [[nodiscard]] Seconds time(Cycles total, Hertz rate) const { return time_ + to_seconds(total - total_, rate); }
    void settle(Cycles total, Hertz old_rate) {
        time_ = time(total, old_rate);
        total_ = total;
    }

private:
    Seconds time_{0};
    Cycles total_ = 0;
};

/// Adds the totals and the passes of `part`.
void merge(Figures& whole, const Figures& part);

/// The statistics of one function, module or range in one context.
class alignas(64) Tally {
public:
    [[nodiscard]] bool is_open() const { return open_ != 0; }
    [[nodiscard]] bool has_nested_pass() const { return open_ > 1; }
    void open() { ++open_; }
    /// Takes back an `open`.
    void withdraw() { --open_; }

    /// Closes the innermost open pass, which counts `times` times.
    void finish(const Lengths& pass, Cycles start, std::uint64_t times);
    /// Counts a pass that is not open, or no longer, and during which nothing else ran.
    [[gnu::always_inline]] void count(Cycles self, Cycles inclusive, Cycles start) {
        if (inclusive < least_elapsed_ || inclusive > most_inclusive_ || self < least_self_ || self > most_self_)
            [[unlikely]] {
            widen(self, inclusive, inclusive, start);
        }
        add(self, inclusive, 1);
    }
    /// Closes the innermost open pass, which adds to the totals only.
    void cut_short(const Lengths& pass, bool counts_as_call);

    void add_to_totals(const Lengths& lengths);

    /// The figures include the open passes that were noted since `forget_open`.
    void forget_open();
    void note_open(const Lengths& pass, bool counts_as_call);

    void settle(Hertz old_rate);
    void add_to(Row& row, Hertz rate) const;
    /// Passes that are open stay so.
    void clear();

private:
    /// A double's exponent and its first five bits of fraction make 32 bins to an octave, in two instructions.
    static constexpr unsigned bin_shift = 52 - 5;
    static std::uint32_t bin_of(Cycles cycles) {
        return std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(cycles + 1))) >> bin_shift;
    }

    [[gnu::always_inline]] void add(Cycles self, Cycles inclusive, std::uint64_t times) {
        finished_self_ += self * times;
        (open_ == 0 ? outermost_inclusive_ : recursive_inclusive_) += inclusive * times;
        bins_[bin_of(inclusive) - first_bin_] += times;
    }
    void widen(Cycles self, Cycles inclusive, Cycles elapsed, Cycles start);
    [[nodiscard]] Lengths totals() const;
    void add_bins_to(std::vector<HistogramBin>& histogram) const;

    // What every pass touches is in the first cache line.
    std::uint32_t open_ = 0;
    std::uint32_t first_bin_ = 0;
    Cycles least_self_ = never;
    Cycles most_self_ = 0;
    Cycles least_elapsed_ = never;
    Cycles most_inclusive_ = 0;
    Cycles finished_self_ = 0;
    Cycles outermost_inclusive_ = 0;
    /// From the bin of the least inclusive to that of the most.
    std::vector<std::uint64_t> bins_;

    /// Of passes inside another pass of this tally.
    Cycles recursive_inclusive_ = 0;
    Cycles least_inclusive_ = never;
    Cycles most_elapsed_ = 0;
    /// Elapsed less inclusive.
    Cycles outermost_away_ = 0;
    Cycles recursive_away_ = 0;
    Cycles slowest_start_ = 0;
    Lengths cut_;
    std::uint64_t cut_calls_ = 0;
    Lengths still_open_;
    std::uint64_t open_calls_ = 0;
    Timekeeper self_time_;
    Timekeeper inclusive_time_;
    Timekeeper elapsed_time_;
};

} // namespace everycycle::analyzer
