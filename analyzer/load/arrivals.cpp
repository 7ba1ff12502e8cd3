#include "load/arrivals.hpp"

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

/// Von Neumann's method, which needs no logarithm: a uniform x starts a falling run of odd length with the chance e^-x.
Picoseconds Arrivals::exponential_gap() {
    __extension__ using Wide = unsigned __int128;
    for (Picoseconds whole{0};; whole = later_by(whole, stimulus_->interval)) {
        const std::uint64_t fraction = random_();
        bool is_odd = true;
        for (std::uint64_t last = fraction, drawn = random_(); drawn < last; last = drawn, drawn = random_()) {
            is_odd = !is_odd;
        }
        if (is_odd) {
            const Wide part = Wide{fraction} * static_cast<std::uint64_t>(stimulus_->interval.count()) >> 64;
            return later_by(whole, Picoseconds{static_cast<std::int64_t>(part)});
        }
    }
}

} // namespace everycycle::analyzer
