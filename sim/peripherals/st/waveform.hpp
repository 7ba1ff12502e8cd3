#pragma once

#include "peripherals/clock_domain.hpp"

namespace everycycle::sim::st {

/// A timer's CNT as a function of the steps that its prescaler has made: a sawtooth or a triangle.
class Waveform {
public:
    using Step = Counter::Count;
    enum class Shape : std::uint8_t { Up, Down, Centred };
    struct Point {
        std::uint32_t count = 0;
        bool falling = false;
    };

    /// At `step` it stands at `point`. From above `top` it has to go the long way round, past `largest`.
    Waveform(Shape shape, std::uint32_t top, std::uint32_t largest, Step step, Point point)
        : shape_(shape), top_(top), largest_(largest) {
        const std::int64_t count = point.count;
        std::int64_t phase = count <= top_ ? count : count - largest_ - 1;
        if (shape == Shape::Down) {
            phase = top_ - count;
        } else if (shape == Shape::Centred && point.falling && count != 0 && count <= top_) {
            phase = 2 * top_ - count;
        }
        origin_ = static_cast<std::int64_t>(step) - phase;
    }

    /// Steps from one overflow or underflow to the next.
    [[nodiscard]] Step span() const {
        return static_cast<Step>(shape_ == Shape::Centred ? std::max<std::int64_t>(top_, 1) : top_ + 1);
    }

    [[nodiscard]] Point at(Step step) const {
        std::int64_t phase = static_cast<std::int64_t>(step) - origin_;
        phase = phase < 0 ? phase : phase % period();
        const bool falling = shape_ == Shape::Down || (shape_ == Shape::Centred && phase >= top_);
        const std::int64_t count = !falling ? phase : (shape_ == Shape::Down ? top_ : 2 * top_) - phase;
        return {static_cast<std::uint32_t>(count & largest_), falling};
    }

    /// Each gives the first such step after `step`.
    [[nodiscard]] Step next_overflow(Step step) const {
        return next(step, static_cast<std::int64_t>(span()), static_cast<std::int64_t>(span()));
    }
    /// A count above the top matches at the overflow.
    [[nodiscard]] Step next_match(Step step, Point point) const {
        if (point.count > top_) {
            return next_overflow(step);
        }
        const std::int64_t down_from = shape_ == Shape::Down ? top_ : 2 * top_;
        return next(step, point.falling ? down_from - point.count : point.count, period());
    }

private:
    [[nodiscard]] std::int64_t period() const {
        return static_cast<std::int64_t>(span()) * (shape_ == Shape::Centred ? 2 : 1);
    }

    [[nodiscard]] Step next(Step step, std::int64_t phase, std::int64_t every) const {
        const std::int64_t first = origin_ + phase;
        const auto after = static_cast<std::int64_t>(step);
        return static_cast<Step>(first > after ? first : first + ((after - first) / every + 1) * every);
    }

    Shape shape_;
    std::int64_t top_;
    std::int64_t largest_;
    /// The step at which a period starts.
    std::int64_t origin_ = 0;
};

} // namespace everycycle::sim::st
