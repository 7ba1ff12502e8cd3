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
class Tally {
public:
    [[nodiscard]] bool is_open() const { return open_ != 0; }
    void open() { ++open_; }
    /// Takes back an `open`.
    void withdraw() { --open_; }

    /// Closes the innermost open pass, which counts `times` times.
    [[gnu::always_inline]] void finish(const Lengths& pass, Cycles start, std::uint64_t times) {
        if (pass.elapsed != pass.inclusive || pass.elapsed < least_.elapsed || pass.inclusive > most_.inclusive ||
            pass.self < least_.self || pass.self > most_.self) [[unlikely]] {
            note_unusual(pass, start, times);
        }
        finished_self_ += pass.self * times;
        finished_inclusive_ += pass.inclusive * times;
        bins_[bin_of(pass.inclusive) - first_bin_] += times;
        if (--open_ != 0) {
            recursive_inclusive_ += pass.inclusive * times;
        }
    }
    /// Closes the innermost open pass, which adds to the totals only.
    void cut_short(const Lengths& pass, bool counts_as_call);

    /// The figures include the open passes that were noted since `forget_open`.
    void forget_open();
    void note_open(const Lengths& pass, bool counts_as_call);

    void settle(Hertz old_rate);
    void add_to(Row& row, Hertz rate) const;
    /// Passes that are open stay so.
    void clear();

private:
    /// 32 bins to an octave.
    static constexpr unsigned bin_bits = 5;
    static std::size_t bin_of(Cycles cycles) {
        const unsigned shift = std::bit_width(cycles | 1U << bin_bits) - bin_bits - 1;
        return (std::size_t{shift} << bin_bits) + (cycles >> shift);
    }

    void note_unusual(Lengths pass, Cycles start, std::uint64_t times);
    [[nodiscard]] Lengths totals() const;
    void add_bins_to(std::vector<HistogramBin>& histogram) const;

    // What every pass touches comes first.
    std::uint32_t open_ = 0;
    std::uint32_t first_bin_ = 0;
    Lengths least_{never, never, never};
    Lengths most_;
    Cycles finished_self_ = 0;
    Cycles finished_inclusive_ = 0;
    /// Of passes inside another pass of this tally.
    Cycles recursive_inclusive_ = 0;
    /// From the bin of the least inclusive to that of the most.
    std::vector<std::uint64_t> bins_;

    /// Elapsed less inclusive.
    Cycles finished_away_ = 0;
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
