#include "peripherals/sequencer.hpp"

#include <numeric>

namespace everycycle::sim {

Sequencer::Sequencer(ClockDomain& clock, Listener listener)
    : clock_(clock), listener_(std::move(listener)),
      alarm_(
          clock, [this](Ticks end) { finish_step(end); }, Event::Effect::InterruptOnly) {}

void Sequencer::start(std::vector<Step> steps, std::size_t count, bool continuous) {
    if (is_running() || steps.empty()) {
        return;
    }
    steps_ = std::move(steps);
    position_ = position_ < steps_.size() ? position_ : 0;
    left_ = count;
    continuous_ = continuous;
    end_ = clock_.now() + steps_[position_].duration;
    alarm_.set_at(end_);
}

void Sequencer::stop() {
    position_ = 0;
    end_ = never;
    alarm_.cancel();
}

void Sequencer::finish_step(Ticks end) {
    const std::size_t position = position_;
    const Step step = steps_[position];
    const bool is_last = position + 1 == steps_.size();
    position_ = is_last ? 0 : position + 1;
    const bool goes_on = continuous_ || (!is_last && --left_ != 0);
    end_ = goes_on ? end + steps_[position_].duration : never;
    alarm_.set_at(end_);
    listener_(step, position, is_last);
}

std::pair<std::size_t, Ticks> Sequencer::present_step() const {
    const Ticks now = clock_.now();
    const Ticks round = std::accumulate(steps_.begin(), steps_.end(), Ticks{0},
                                        [](Ticks sum, const Step& step) { return sum + step.duration; });
    std::size_t position = position_;
    Ticks end = end_ + (now - std::min(now, end_)) / round * round;
    while (end <= now) {
        position = (position + 1) % steps_.size();
        end += steps_[position].duration;
    }
    return {position, end};
}

void Sequencer::observe(bool observed) {
    if (!observed && continuous_) {
        alarm_.cancel();
    } else if (is_running() && !alarm_.is_set()) {
        std::tie(position_, end_) = present_step();
        alarm_.set_at(end_);
    }
}

std::optional<unsigned> Sequencer::unobserved_channel() const {
    if (!is_running() || alarm_.is_set()) {
        return std::nullopt;
    }
    return steps_[(present_step().first + steps_.size() - 1) % steps_.size()].channel;
}

} // namespace everycycle::sim
