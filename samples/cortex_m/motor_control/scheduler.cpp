#include "scheduler.hpp"

#include "cortex_m.h"

namespace {

constexpr std::uint32_t cycles_per_tick = 16'000;
volatile std::uint32_t ticks;

} // namespace

extern "C" void SysTick_Handler() { ticks = ticks + 1; }

namespace drive {

Scheduler::Scheduler(const Tasks& tasks) : tasks_{tasks} { systick_start(cycles_per_tick); }

void Scheduler::run_next_tick() {
    while (ticks == tick_) {
        wait_for_interrupt();
    }
    ++tick_;
    for (Task* task : tasks_) {
        if (tick_ % task->period == 0) {
            task->run();
        }
    }
}

} // namespace drive
