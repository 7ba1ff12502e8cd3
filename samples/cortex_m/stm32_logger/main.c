/* A data logger. Once a second it prints the mean of an analog input and the reading of an LM75 thermometer.
 * Typing "q" ends it. */
#include "board.h"

#include <stdio.h>

enum { THERMOMETER = 0x48, TEMPERATURE = 0, BLOCKS_PER_LINE = 10 };

__attribute__((noinline)) static uint32_t block_sum(const volatile uint16_t* block) {
    uint32_t sum = 0;
    for (int index = 0; index < BLOCK_SAMPLES; ++index) {
        sum += block[index];
    }
    return sum;
}

__attribute__((noinline)) static void log_line(unsigned second, uint32_t sum) {
    const unsigned millivolts = sum / (BLOCK_SAMPLES * BLOCKS_PER_LINE) * 3300 / 4096;
    char line[48];
    snprintf(line, sizeof line, "%u s: %u mV, %d C\r\n", second, millivolts, (int8_t)read_sensor(THERMOMETER, TEMPERATURE));
    print(line);
}

int main(void) {
    board_start();
    for (unsigned second = 1; take_key() != 'q'; ++second) {
        uint32_t sum = 0;
        for (int block = 0; block < BLOCKS_PER_LINE; ++block) {
            sum += block_sum(wait_for_block());
            serve_watchdog();
        }
        log_line(second, sum);
        toggle_led();
    }
    return 0;
}
