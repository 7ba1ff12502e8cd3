/* A small pre-emptive kernel with fixed priorities: the ready task that was added first runs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    volatile unsigned count;
} Semaphore;

void kernel_add_task(void (*entry)(void), uint32_t* stack, size_t words);
__attribute__((noreturn)) void kernel_start(uint32_t cycles_per_tick);

uint32_t kernel_ticks(void);
void kernel_sleep_until(uint32_t tick);
void semaphore_give(Semaphore* semaphore);
void semaphore_take(Semaphore* semaphore);
