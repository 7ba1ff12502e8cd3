/* An interrupt every 1,680 cycles or so, which is 100 kHz at 168 MHz, that feeds a filter through a ring buffer.
 *
 * QEMU's timers follow the host's clock, so it would take fewer interrupts the slower it ran. Here the program raises
 * each one itself, and both simulators do the same work. With TIMER, SysTick raises them. */
#include "bench.h"
#include "cortex_m.h"

enum { SAMPLES = 600000, PERIOD_CYCLES = 1680, TAPS = 180 };

static volatile uint32_t produced;
static volatile int16_t ring[16];
static int16_t history[TAPS + 16];

static void sample(void) {
    static uint32_t seed = 1;
    ring[produced % 16] = (int16_t)next_random(&seed);
    produced = produced + 1;
}

void IRQ0_Handler(void) { sample(); }
void SysTick_Handler(void) { sample(); }

OPAQUE static int32_t correlate(const int16_t* values) {
    int32_t sum = 0;
    for (int tap = 0; tap < TAPS; ++tap) {
        sum += values[tap] * tap;
    }
    return sum;
}

int main(void) {
    uint32_t checksum = 0;
#ifdef TIMER
    systick_start(PERIOD_CYCLES);
    for (uint32_t index = 0; index < SAMPLES; ++index) {
        history[index % COUNT(history)] = (int16_t)(index * index);
        checksum = fold(checksum, (uint32_t)correlate(history + index % 16));
    }
    return produced < SAMPLES / 2 || verdict(checksum, 0xF37EA303);
#else
    irq_enable(0, 0);
    for (uint32_t index = 0; index < SAMPLES; ++index) {
        irq_pend(0);
        __asm volatile("dsb\n isb" ::: "memory");
        history[index % COUNT(history)] = ring[index % 16];
        checksum = fold(checksum, (uint32_t)correlate(history + index % 16));
    }
    return verdict(checksum + produced, 0xD1B8AC9B);
#endif
}
