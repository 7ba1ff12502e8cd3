// A motor's speed loop in C++ on a Cortex-M0+, which has no FPU and no divider. A 1 kHz tick drives tasks of three
// rates. It exits with status 0 if the motor follows each step of the set point.
#include "controller.hpp"
#include "scheduler.hpp"

#include <cstdio>

namespace drive {

class Supervisor final : public Task {
public:
    Supervisor(SpeedLoop& loop, const Motor& motor) : Task{500}, loop_{loop}, motor_{motor} {
        loop_.set_target(set_points[0]);
    }

    [[nodiscard]] bool finished() const { return step_ == set_points.size(); }
    [[nodiscard]] bool followed() const { return followed_; }

    void run() override {
        const int error = motor_.rpm() - set_points[step_];
        followed_ = followed_ && error > -20 && error < 20;
        std::printf("set %4d rpm, reached %4d rpm\n", set_points[step_], motor_.rpm());
        if (++step_ < set_points.size()) {
            loop_.set_target(set_points[step_]);
        }
    }

private:
    static constexpr std::array set_points{600, 1500, 2400, 900};

    SpeedLoop& loop_;
    const Motor& motor_;
    std::size_t step_ = 0;
    bool followed_ = true;
};

} // namespace drive

int main() {
    drive::Motor motor;
    drive::SpeedLoop loop{motor};
    drive::Supervisor supervisor{loop, motor};
    drive::Scheduler scheduler{{&motor, &loop, &supervisor}};
    while (!supervisor.finished()) {
        scheduler.run_next_tick();
    }
    return supervisor.followed() ? 0 : 1;
}
