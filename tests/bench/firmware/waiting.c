/* Firmware as a vendor's HAL makes it: a millisecond tick at 168 MHz, a little work, and a delay loop that calls for
 * the tick. It never ends. */
#include "bench.h"
#include "cortex_m.h"

static volatile uint32_t tick, reading;

void SysTick_Handler(void) { tick = tick + 1; }

OPAQUE static uint32_t get_tick(void) { return tick; }

OPAQUE static void delay(uint32_t milliseconds) {
    const uint32_t start = get_tick();
    while (get_tick() - start < milliseconds) {
    }
}

int main(void) {
    systick_start(168000);
    for (uint32_t seed = 1;;) {
        for (int sample = 0; sample < 200; ++sample) {
            reading = (reading * 15 + next_random(&seed) % 4096) / 16;
        }
        delay(10);
    }
}
