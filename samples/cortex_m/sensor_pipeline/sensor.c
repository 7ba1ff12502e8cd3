#include "sensor.h"

#include "cortex_m.h"
#include "spectrum.h"

#include <stddef.h>

enum { CORE_HERTZ = 16000000, SHAFT_HERTZ = 50, BEARING_HERTZ = 350, WEAR_PERIOD = 8 * SAMPLE_RATE };

static int16_t blocks[2][BLOCK_LENGTH];
static int16_t* volatile full_block;
static volatile uint32_t overruns;

static uint32_t next_random(void) {
    static uint32_t state = 2463534242u;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

/* Stands in for the hardware: a shaft's hum, a bearing that gets louder for eight seconds, noise and stray spikes. */
__attribute__((noinline)) static int16_t read_accelerometer(uint32_t sample) {
    const int32_t wear = sample % WEAR_PERIOD * 1500 / WEAR_PERIOD;
    const uint32_t noise = next_random();
    int32_t milli_g = 200 * sine(sample * turns_per_sample(SHAFT_HERTZ, SAMPLE_RATE)) / SINE_ONE;
    milli_g += wear * sine(sample * turns_per_sample(BEARING_HERTZ, SAMPLE_RATE)) / SINE_ONE;
    milli_g += (int32_t)(noise % 64) - 32;
    return noise % 499 == 0 ? 8000 : milli_g;
}

void SysTick_Handler(void) {
    static uint32_t sample;
    int16_t* block = blocks[sample / BLOCK_LENGTH % 2];
    block[sample % BLOCK_LENGTH] = read_accelerometer(sample);
    if (++sample % BLOCK_LENGTH == 0) {
        overruns += full_block != NULL;
        full_block = block;
    }
}

void sensor_start(void) { systick_start(CORE_HERTZ / SAMPLE_RATE); }

int16_t* sensor_wait_for_block(void) {
    /* Masked, or an interrupt between the test and the sleep would be slept through. */
    interrupts_off();
    while (full_block == NULL) {
        wait_for_interrupt();
        interrupts_on();
        interrupts_off();
    }
    int16_t* block = full_block;
    full_block = NULL;
    interrupts_on();
    return block;
}

uint32_t sensor_overruns(void) { return overruns; }
