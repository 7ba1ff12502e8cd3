#include "fft.h"

#include "biquad.h"

#include <math.h>
#include <stdint.h>

static struct Complex twiddles[FFT_LENGTH / 2];

void fft_start(void) {
    for (unsigned i = 0; i < FFT_LENGTH / 2; ++i) {
        twiddles[i] = (struct Complex){cosf(TWO_PI * i / FFT_LENGTH), -sinf(TWO_PI * i / FFT_LENGTH)};
    }
}

static unsigned bit_reversed(unsigned index) {
    uint32_t reversed;
    __asm("rbit %0, %1" : "=r"(reversed) : "r"(index));
    return reversed >> (32 - FFT_BITS);
}

__attribute__((noinline)) static void butterflies(struct Complex* bins, unsigned half) {
    for (unsigned start = 0; start < FFT_LENGTH; start += 2 * half) {
        for (unsigned i = 0; i < half; ++i) {
            const struct Complex w = twiddles[i * (FFT_LENGTH / 2 / half)];
            const struct Complex a = bins[start + i], b = bins[start + half + i];
            const struct Complex turned = {b.re * w.re - b.im * w.im, b.re * w.im + b.im * w.re};
            bins[start + i] = (struct Complex){a.re + turned.re, a.im + turned.im};
            bins[start + half + i] = (struct Complex){a.re - turned.re, a.im - turned.im};
        }
    }
}

void fft(const float* samples, struct Complex* bins) {
    for (unsigned i = 0; i < FFT_LENGTH; ++i) {
        bins[bit_reversed(i)] = (struct Complex){samples[i], 0};
    }
    for (unsigned half = 1; half < FFT_LENGTH; half *= 2) {
        butterflies(bins, half);
    }
}

float level_db(struct Complex bin) {
    return 20 * log10f(sqrtf(bin.re * bin.re + bin.im * bin.im) * 2 / FFT_LENGTH + 1e-6f);
}
