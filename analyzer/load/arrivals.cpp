#include "load/arrivals.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace everycycle::analyzer {
namespace {

/// The standard fixes both the engine and its seeding, though none of its distributions.
std::mt19937_64 engine_for(std::uint32_t seed, std::string_view name) {
    std::vector<std::uint32_t> words{seed};
    for (const unsigned char letter : name) {
        words.push_back(letter);
    }
    std::seed_seq sequence(words.begin(), words.end());
    return std::mt19937_64{sequence};
}

} // namespace

std::uint64_t minus_log(std::uint64_t fraction) {
    constexpr std::uint64_t one = std::uint64_t{1} << 32;
    constexpr auto log_of_two = static_cast<std::uint64_t>(std::numbers::ln2 * one) + 1;
    // It is m / 2^halvings, with m from 1 to 2, and ln m = 2 (z + z^3/3 + z^5/5 + ...) for z = (m - 1) / (m + 1).
    const int halvings = std::countl_zero(fraction | 1) + 1;
    const std::uint64_t m = (fraction | 1) << (halvings - 1) >> 31;
    const std::uint64_t z = ((m - one) << 32) / (m + one);
    const std::uint64_t square = z * z >> 32;
    std::uint64_t series = 0;
    for (int odd = 19; odd > 0; odd -= 2) {
        series = (series * square >> 32) + one / odd;
    }
    return halvings * log_of_two - (z * series >> 31);
}

Arrivals::Arrivals(const Stimulus& stimulus, std::uint32_t seed)
    : stimulus_(&stimulus), random_(engine_for(seed, stimulus.name)), last_(stimulus.start.value_or(Picoseconds{0})) {}

Picoseconds Arrivals::next() {
    const Stimulus& stimulus = *stimulus_;
    const bool is_fixed = stimulus.timing == Stimulus::Timing::Fixed;
    if (made_ == stimulus.count || (is_fixed && made_ == stimulus.times.size())) {
        return no_time;
    }
    if (is_fixed) {
        last_ = later_by(stimulus.start.value_or(Picoseconds{0}), stimulus.times[made_]);
    } else if (stimulus.timing == Stimulus::Timing::Poisson) {
        last_ = later_by(last_, exponential_gap());
    } else if (made_ != 0 || !stimulus.start) {
        last_ = later_by(last_, stimulus.interval);
    }
    ++made_;
    return last_ < stimulus.stop.value_or(no_time) ? last_ : no_time;
}

Picoseconds Arrivals::exponential_gap() {
    __extension__ using Wide = unsigned __int128;
    if (made_ % logarithms_.size() == 0) {
        std::ranges::generate(logarithms_, [this] { return minus_log(random_()); });
    }
    const Wide gap =
        Wide{logarithms_[made_ % logarithms_.size()]} * static_cast<std::uint64_t>(stimulus_->interval.count()) >> 32;
    return Picoseconds{static_cast<std::int64_t>(std::min<Wide>(gap, no_time.count()))};
}

} // namespace everycycle::analyzer
