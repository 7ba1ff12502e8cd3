/* An incubator that samples every 10 ms and waits out the rest, in the three versions of docs/comparing.md:
 * 1 is the baseline, 2 adds a calibration that makes it slower, and 3 keeps the calibration and mends the speed. */
#include "cortex_m.h"

#ifndef VERSION
#define VERSION 3
#endif

enum { CHANNELS = 8, HISTORY = 32, PERIOD_MS = 10, SET_POINT_MILLIDEGREES = 37500 };

static volatile uint32_t milliseconds;
static volatile uint8_t heater_on[CHANNELS];
static int32_t history[CHANNELS][HISTORY];

void SysTick_Handler(void) { milliseconds = milliseconds + 1; }

__attribute__((noinline)) static uint32_t now(void) { return milliseconds; }

__attribute__((noinline)) static void wait_for_period(uint32_t start) {
    while (now() - start < PERIOD_MS) {
    }
}

/* Stands in for a 12-bit converter. */
__attribute__((noinline)) static int32_t read_sensor(void) {
    static uint32_t noise = 1;
    noise = noise * 1664525 + 1013904223;
    return 2350 + (int32_t)(noise >> 26);
}

__attribute__((noinline)) static int32_t to_millidegrees(int32_t raw) {
#if VERSION == 1
    return raw * 31 >> 1;
#elif VERSION == 2
    return (int32_t)(raw * 15.875);
#else
    return raw * 127 >> 3;
#endif
}

__attribute__((noinline)) static int32_t smoothed(int32_t* values, int32_t latest) {
    int32_t sum = latest;
    for (int age = HISTORY - 1; age > 0; --age) {
        sum += values[age] = values[age - 1];
    }
    values[0] = latest;
    return sum / HISTORY;
}

__attribute__((noinline)) static void regulate(void) {
    for (int channel = 0; channel < CHANNELS; ++channel) {
        heater_on[channel] = smoothed(history[channel], to_millidegrees(read_sensor())) < SET_POINT_MILLIDEGREES;
    }
}

int main(void) {
    systick_start(16000);
    for (;;) {
        const uint32_t start = now();
        regulate();
        wait_for_period(start);
    }
}
