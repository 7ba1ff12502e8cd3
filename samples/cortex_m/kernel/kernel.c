#include "kernel.h"

#include "cortex_m.h"

enum { MAX_TASKS = 8, SAVED_WORDS = 16, THUMB_STATE = 1u << 24, PENDSV_SET = 1u << 28 };

typedef struct {
    uint32_t* sp;
    uint32_t wake_tick;
    Semaphore* awaited;
} Task;

static Task tasks[MAX_TASKS];
static unsigned task_count;
static Task* current;
static volatile uint32_t ticks;
static uint32_t idle_stack[32];

static void reschedule(void) {
    SCB_ICSR = PENDSV_SET;
    __asm volatile("dsb\n isb" ::: "memory");
}

static void idle(void) {
    for (;;) {
        wait_for_interrupt();
    }
}

/* A new task looks as if it had been interrupted at its first instruction. */
void kernel_add_task(void (*entry)(void), uint32_t* stack, size_t words) {
    uint32_t* saved = (uint32_t*)((uintptr_t)(stack + words) & ~7u) - SAVED_WORDS;
    saved[14] = (uintptr_t)entry & ~1u;
    saved[15] = THUMB_STATE;
    tasks[task_count++].sp = saved;
}

void kernel_start(uint32_t cycles_per_tick) {
    kernel_add_task(idle, idle_stack, sizeof idle_stack / sizeof *idle_stack);
    SCB_SHPR3 = 0xFFu << 16; /* PendSV waits for every other handler. */
    __asm volatile("msr psp, %0" ::"r"(0));
    systick_start(cycles_per_tick);
    reschedule();
    for (;;) {
    }
}

uint32_t kernel_ticks(void) { return ticks; }

void kernel_sleep_until(uint32_t tick) {
    current->wake_tick = tick;
    reschedule();
}

void semaphore_give(Semaphore* semaphore) {
    interrupts_off();
    ++semaphore->count;
    interrupts_on();
    reschedule();
}

void semaphore_take(Semaphore* semaphore) {
    current->awaited = semaphore;
    while (semaphore->count == 0) {
        reschedule();
    }
    interrupts_off();
    current->awaited = NULL;
    --semaphore->count;
    interrupts_on();
}

void SysTick_Handler(void) {
    ++ticks;
    reschedule();
}

__attribute__((used)) static uint32_t* choose_task(uint32_t* left_at) {
    if (current) {
        current->sp = left_at;
    }
    current = tasks;
    while (current->wake_tick > ticks || (current->awaited && current->awaited->count == 0)) {
        ++current;
    }
    return current->sp;
}

__attribute__((naked)) void PendSV_Handler(void) {
    __asm volatile("mrs r0, psp\n"
                   "cbz r0, 1f\n" /* The first switch leaves no task. */
                   "stmdb r0!, {r4-r11}\n"
                   "1: bl choose_task\n"
                   "ldmia r0!, {r4-r11}\n"
                   "msr psp, r0\n"
                   "mvn lr, #2\n" /* To thread mode, on the process stack. */
                   "bx lr");
}
