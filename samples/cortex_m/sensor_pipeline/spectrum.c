#include "spectrum.h"

enum { BINS = 14, QUARTER_TURN = 1 << 30 };

/* A parabola for each half wave, corrected by its own square: within 0.2% of the true sine. */
int32_t sine(uint32_t angle) {
    const int32_t x = angle >> 16 & 0x7FFF;
    int32_t y = x * (0x8000 - x) >> 14;
    y += ((y * y >> 14) - y) * 230 >> 10;
    return angle >> 31 ? -y : y;
}

/* Goertzel's recurrence for the power at one frequency. */
__attribute__((noinline)) static int64_t bin_power(const int16_t* samples, int count, uint32_t step) {
    const int64_t twice_cosine = 2 * sine(step + QUARTER_TURN);
    int32_t last = 0, before = 0;
    for (int i = 0; i < count; ++i) {
        const int32_t next = samples[i] + twice_cosine * last / SINE_ONE - before;
        before = last;
        last = next;
    }
    return (int64_t)last * last + (int64_t)before * before - twice_cosine * last / SINE_ONE * before;
}

uint16_t strongest_frequency(const int16_t* samples, int count, uint32_t rate) {
    uint16_t strongest = 0;
    int64_t most = 0;
    for (int bin = 1; bin <= BINS; ++bin) {
        const uint16_t hertz = bin * rate / count;
        const int64_t power = bin_power(samples, count, turns_per_sample(hertz, rate));
        if (power > most) {
            most = power;
            strongest = hertz;
        }
    }
    return strongest;
}
