#include "machine/clock.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim {

namespace {
__extension__ using Wide = unsigned __int128;
constexpr Wide picoseconds_per_second = std::pico::den;
} // namespace

Clock::Clock(const Scheduler& scheduler, Trace& trace, Hertz rate)
    : scheduler_(scheduler), trace_(trace), rate_(rate) {}

void Clock::set_rate(Hertz rate) {
    if (rate == rate_ || rate.value == 0) {
        return;
    }
    time_at_change_ = now();
    changed_at_ = scheduler_.now();
    rate_ = rate;
    trace_.record({.cycle = changed_at_, .link = static_cast<Address>(rate.value), .kind = TraceKind::ClockChange});
    for (const auto& listener : listeners_) {
        listener();
    }
}

void Clock::on_change(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }

Picoseconds Clock::now() const {
    const Wide since_change = Wide{scheduler_.now() - changed_at_} * picoseconds_per_second / rate_.value;
    const auto room = static_cast<Wide>((Picoseconds::max() - time_at_change_).count());
    return time_at_change_ + Picoseconds{static_cast<std::int64_t>(std::min(since_change, room))};
}

Cycles Clock::cycle_at(Picoseconds time) const {
    if (time <= time_at_change_) {
        return changed_at_;
    }
    const Wide scaled = static_cast<Wide>((time - time_at_change_).count()) * rate_.value;
    return changed_at_ + static_cast<Cycles>((scaled + picoseconds_per_second - 1) / picoseconds_per_second);
}

} // namespace everycycle::sim
