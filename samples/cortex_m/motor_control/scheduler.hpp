#pragma once

#include <array>
#include <cstdint>

namespace drive {

class Task {
public:
    explicit Task(std::uint32_t period_ticks) : period{period_ticks} {}
    virtual void run() = 0;

    const std::uint32_t period;

protected:
    ~Task() = default;
};

class Scheduler {
public:
    using Tasks = std::array<Task*, 3>;

    explicit Scheduler(const Tasks& tasks);
    /// Sleeps until the tick, and runs the tasks that are due.
    void run_next_tick();

private:
    Tasks tasks_;
    std::uint32_t tick_ = 0;
};

} // namespace drive
