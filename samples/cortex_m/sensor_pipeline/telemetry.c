#include "telemetry.h"

#include "cortex_m.h"

#include <stdio.h>

enum { RADIO_IRQ = 0, RADIO_PRIORITY = 0xC0 };

static char frame[64];
static volatile int frame_length;
static volatile uint32_t bytes_sent;
/* Stands in for a radio's transmit register. */
static volatile char radio_data;

__attribute__((noinline)) static uint32_t crc32(const char* bytes, int count) {
    uint32_t crc = ~0u;
    for (int i = 0; i < count; ++i) {
        crc ^= (uint8_t)bytes[i];
        for (int bit = 0; bit < 8; ++bit) {
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
        }
    }
    return ~crc;
}

void IRQ0_Handler(void) {
    for (int i = 0; i < frame_length; ++i) {
        radio_data = frame[i];
    }
    bytes_sent += frame_length;
}

void telemetry_start(void) { irq_enable(RADIO_IRQ, RADIO_PRIORITY); }

void telemetry_send(const struct Status* status) {
    const int length =
        snprintf(frame, sizeof frame, "$VIB,%lu,%u,%u", status->blocks, status->rms_milli_g, status->peak_hertz);
    frame_length = length + snprintf(frame + length, sizeof frame - length, "*%08lX\r\n", crc32(frame, length));
    irq_pend(RADIO_IRQ);
}

uint32_t telemetry_bytes_sent(void) { return bytes_sent; }
