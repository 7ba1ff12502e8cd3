/* The loop in each function named wait_* is ended by a timer; those in work_* end themselves. */
#include "cortex_m.h"

#define APART __attribute__((noipa)) static

static volatile uint32_t ticks, ready, count, done;

void SysTick_Handler(void) { ticks = ticks + 1, ready = 1; }

APART uint32_t get_ticks(void) { return ticks; }
APART int has_passed(uint32_t deadline) { return (int32_t)(get_ticks() - deadline) >= 0; }
APART int step(void) { return (count = count + 1) % 500 == 0 ? 1 : 0; }
APART void step_and_flag(void) { done = (count = count + 1) % 500 == 0; }

APART void wait_by_getter(uint32_t length) {
    for (const uint32_t start = get_ticks(); get_ticks() - start < length;) {
    }
}

APART void wait_two_calls_deep(void) {
    for (const uint32_t deadline = ticks + 2; !has_passed(deadline);) {
    }
}

APART void wait_with_timeout(void) {
    ready = 0;
    for (uint32_t patience = 1000000; !ready && patience != 0; --patience) {
    }
}

APART void wait_and_count(void) {
    for (ready = 0; !ready;) {
        count = count + 1;
    }
}

APART void wait_for_register(void) {
    for ((void)SYST_CSR; !(SYST_CSR & 1u << 16);) {
    }
}

APART void work_counted_delay(void) {
    for (volatile int left = 500; left != 0; left = left - 1) {
    }
}

APART void work_global_counter(void) {
    for (count = 0; count < 500;) {
        count = count + 1;
    }
}

APART void work_until_result(void) {
    while (!step()) {
    }
}

APART void work_until_flag(void) {
    for (done = 0; !done;) {
        step_and_flag();
    }
}

APART const volatile char* work_scan(const volatile char* text) {
    while (*text) {
        ++text;
    }
    return text;
}

APART uint32_t work_shift(uint64_t bits) {
    while ((bits & 1) == 0) {
        bits >>= 1;
    }
    return (uint32_t)bits;
}

APART void finished(void) {}

int main(void) {
    systick_start(5000);
    for (int round = 0; round < 3; ++round) {
        wait_by_getter(2), wait_two_calls_deep(), wait_with_timeout(), wait_and_count(), wait_for_register();
        work_counted_delay(), work_global_counter(), work_until_result(), work_until_flag();
        work_scan("the quick brown fox jumps over the lazy dog"), work_shift(1ull << 60);
    }
    finished();
    return 0;
}
