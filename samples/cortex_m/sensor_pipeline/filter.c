#include "filter.h"

#include <string.h>

enum { MEDIAN_WINDOW = 5, TAPS = 31 };

/* A Hamming-windowed sinc with its corner at a sixth of the sample rate, in Q15. */
static const int16_t coefficients[TAPS] = {
    0,    58,   83, 0,     -190,  -279, 0,   554, 757, 0,    -1388, -1910, 0,  4327, 8923, 10899,
    8923, 4327, 0,  -1910, -1388, 0,    757, 554, 0,   -279, -190,  0,     83, 58,   0,
};

__attribute__((noinline)) static void insertion_sort(int16_t* values, int count) {
    for (int i = 1; i < count; ++i) {
        const int16_t value = values[i];
        int j = i;
        for (; j > 0 && values[j - 1] > value; --j) {
            values[j] = values[j - 1];
        }
        values[j] = value;
    }
}

void remove_spikes(int16_t* samples, int count) {
    static int16_t window[MEDIAN_WINDOW];
    static unsigned oldest;
    for (int i = 0; i < count; ++i) {
        int16_t sorted[MEDIAN_WINDOW];
        window[oldest] = samples[i];
        oldest = (oldest + 1) % MEDIAN_WINDOW;
        memcpy(sorted, window, sizeof sorted);
        insertion_sort(sorted, MEDIAN_WINDOW);
        samples[i] = sorted[MEDIAN_WINDOW / 2];
    }
}

void low_pass(int16_t* samples, int count) {
    /* Each sample is stored twice, so that the latest TAPS of them are always side by side. */
    static int16_t history[2 * TAPS];
    static unsigned oldest;
    for (int i = 0; i < count; ++i) {
        history[oldest] = history[oldest + TAPS] = samples[i];
        oldest = (oldest + 1) % TAPS;
        int32_t sum = 0;
        for (int tap = 0; tap < TAPS; ++tap) {
            sum += coefficients[tap] * history[oldest + tap];
        }
        samples[i] = sum >> 15;
    }
}

static uint16_t square_root(uint32_t value) {
    uint32_t root = 0;
    for (uint32_t bit = 1u << 15; bit != 0; bit >>= 1) {
        if ((root | bit) * (root | bit) <= value) {
            root |= bit;
        }
    }
    return root;
}

uint16_t root_mean_square(const int16_t* samples, int count) {
    uint64_t sum = 0;
    for (int i = 0; i < count; ++i) {
        sum += samples[i] * samples[i];
    }
    return square_root(sum / count);
}
