#pragma once

#include "scheduler.hpp"

#include <numeric>

namespace drive {

template <typename Value, std::size_t length> class MovingAverage {
public:
    [[gnu::noinline]] Value add(Value value) {
        values_[next_++ % length] = value;
        return std::accumulate(values_.begin(), values_.end(), Value{}) / static_cast<Value>(length);
    }

private:
    std::array<Value, length> values_{};
    std::size_t next_ = 0;
};

/// Stands in for the hardware: a rotor with inertia and a constant load.
class Motor final : public Task {
public:
    Motor() : Task{1} {}
    void run() override;

    void set_duty(float duty) { duty_ = duty; }
    [[nodiscard]] int rpm() const { return static_cast<int>(rpm_); }

private:
    float duty_ = 0;
    float rpm_ = 0;
};

class PiController {
public:
    PiController(float proportional, float integral) : proportional_{proportional}, integral_{integral} {}
    /// Gives a duty cycle from 0 to 1.
    float update(float error);

private:
    float proportional_;
    float integral_;
    float sum_ = 0;
};

class SpeedLoop final : public Task {
public:
    explicit SpeedLoop(Motor& motor) : Task{2}, motor_{motor} {}
    void run() override;

    void set_target(int rpm) { target_ = rpm; }

private:
    Motor& motor_;
    MovingAverage<int, 6> speed_;
    PiController controller_{0.0008f, 0.00003f};
    int target_ = 0;
};

} // namespace drive
