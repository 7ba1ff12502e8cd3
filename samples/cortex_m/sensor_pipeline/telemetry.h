#pragma once

#include <stdint.h>

struct Status {
    uint32_t blocks;
    uint16_t rms_milli_g;
    uint16_t peak_hertz;
};

void telemetry_start(void);
/* Queues the status as a line of text with a checksum; an interrupt of low priority sends it. */
void telemetry_send(const struct Status* status);
uint32_t telemetry_bytes_sent(void);
