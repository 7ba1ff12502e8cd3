/* A heater controller: a control loop at 1 kHz, a logger and a slow self-test share the core for one second. */
#include "kernel.h"

#include <stdio.h>
#include <stdlib.h>

enum { CYCLES_PER_TICK = 16000, TICKS_PER_REPORT = 100, REPORTS = 10, TICKS_PER_SELF_TEST = 50 };
enum { AMBIENT = 20000, SET_POINT = 65000, FULL_POWER = 1000 }; /* thousandths of a degree, and of full power */

static Semaphore report_due;
static volatile int32_t temperature = AMBIENT;
static volatile uint32_t checksum;
static uint8_t settings[2048];

static int32_t clamp(int32_t value, int32_t least, int32_t most) {
    return value < least ? least : value > most ? most : value;
}

__attribute__((noinline)) static int32_t regulate(int32_t error) {
    static int32_t integral;
    integral = clamp(integral + error, 0, FULL_POWER * 1024);
    return clamp(error / 16 + integral / 1024, 0, FULL_POWER);
}

__attribute__((noinline)) static void heat(int32_t power) { temperature += power / 2 - (temperature - AMBIENT) / 128; }

static void control_task(void) {
    for (uint32_t tick = 1;; ++tick) {
        kernel_sleep_until(tick);
        heat(regulate(SET_POINT - temperature));
        if (tick % TICKS_PER_REPORT == 0) {
            semaphore_give(&report_due);
        }
    }
}

static void logger_task(void) {
    for (int report = 0; report < REPORTS; ++report) {
        semaphore_take(&report_due);
        printf("%4lu ms  %ld.%03ld C  settings %08lx\n", kernel_ticks(), temperature / 1000, temperature % 1000,
               checksum);
    }
    exit(0);
}

__attribute__((noinline)) static uint32_t crc32(const uint8_t* bytes, size_t count) {
    uint32_t crc = ~0u;
    while (count-- > 0) {
        crc ^= *bytes++;
        for (int bit = 0; bit < 8; ++bit) {
            crc = crc >> 1 ^ (0xEDB88320u & -(crc & 1));
        }
    }
    return ~crc;
}

/* It takes several ticks, so the other tasks pre-empt it. */
static void self_test_task(void) {
    for (uint32_t tick = TICKS_PER_SELF_TEST;; tick += TICKS_PER_SELF_TEST) {
        checksum = crc32(settings, sizeof settings);
        ++settings[tick % sizeof settings];
        kernel_sleep_until(tick);
    }
}

int main(void) {
    static uint32_t control_stack[64], logger_stack[256], self_test_stack[64];
    /* The C library would not grow its heap from a task, whose stack lies below it. */
    static char line[80];
    setvbuf(stdout, line, _IOLBF, sizeof line);

    kernel_add_task(control_task, control_stack, sizeof control_stack / sizeof *control_stack);
    kernel_add_task(logger_task, logger_stack, sizeof logger_stack / sizeof *logger_stack);
    kernel_add_task(self_test_task, self_test_stack, sizeof self_test_stack / sizeof *self_test_stack);
    kernel_start(CYCLES_PER_TICK);
}
