/* A vibration monitor. A 4 kHz interrupt samples an accelerometer; the main loop filters each block and reports once
 * a second. While the vibration is high it also works out the spectrum, so the profile shifts as the machine wears. */
#include "filter.h"
#include "sensor.h"
#include "spectrum.h"
#include "telemetry.h"

#include <stdio.h>

enum { ALARM_MILLI_G = 400, BLOCKS_PER_REPORT = SAMPLE_RATE / BLOCK_LENGTH };

static void process_block(int16_t* block, struct Status* status) {
    remove_spikes(block, BLOCK_LENGTH);
    low_pass(block, BLOCK_LENGTH);
    status->rms_milli_g = root_mean_square(block, BLOCK_LENGTH);
    status->peak_hertz = 0;
    if (status->rms_milli_g > ALARM_MILLI_G) {
        status->peak_hertz = strongest_frequency(block, BLOCK_LENGTH, SAMPLE_RATE);
    }
    telemetry_send(status);
}

static void print_report(const struct Status* status) {
    printf("%3lu s  vibration %4u mg", status->blocks / BLOCKS_PER_REPORT, status->rms_milli_g);
    if (status->peak_hertz != 0) {
        printf("  ALARM at %u Hz", status->peak_hertz);
    }
    printf("  (%lu bytes sent, %lu blocks lost)\n", telemetry_bytes_sent(), sensor_overruns());
}

int main(void) {
    struct Status status = {0};
    puts("Vibration monitor");
    telemetry_start();
    sensor_start();
    for (;;) {
        int16_t* block = sensor_wait_for_block();
        ++status.blocks;
        process_block(block, &status);
        if (status.blocks % BLOCKS_PER_REPORT == 0) {
            print_report(&status);
        }
    }
}
