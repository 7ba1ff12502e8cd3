#include "controller.hpp"

#include <algorithm>

namespace drive {

void Motor::run() {
    constexpr float full_speed = 3200;
    constexpr float load = 150;
    constexpr float inertia_ticks = 60;
    rpm_ = std::max(0.0f, rpm_ + (duty_ * full_speed - load - rpm_) / inertia_ticks);
}

[[gnu::noinline]] float PiController::update(float error) {
    sum_ = std::clamp(sum_ + integral_ * error, 0.0f, 1.0f);
    return std::clamp(sum_ + proportional_ * error, 0.0f, 1.0f);
}

void SpeedLoop::run() { motor_.set_duty(controller_.update(static_cast<float>(target_ - speed_.add(motor_.rpm())))); }

} // namespace drive
