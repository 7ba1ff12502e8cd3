/* In Q15, so that the Cortex-M4's dual multiply does two taps at once. */
#include "decimator.h"

#include "biquad.h"

#include <arm_acle.h>
#include <math.h>
#include <string.h>

enum { TAPS = 32, PAIRS = TAPS / 2, Q15_ONE = 32768 };

static int16x2_t coefficients[PAIRS];
static int16x2_t history[PAIRS];

static int16x2_t pack_q15(float first, float second) {
    return (__ssat((int32_t)(first * Q15_ONE), 16) & 0xFFFF) | (uint32_t)__ssat((int32_t)(second * Q15_ONE), 16) << 16;
}

/* A Hamming-windowed sinc with its corner at a fifth of the input rate. */
static float low_pass_tap(unsigned tap) {
    const float offset = tap - (TAPS - 1) / 2.0f;
    return sinf(TWO_PI * 0.2f * offset) / (TWO_PI / 2 * offset) * (0.54f + 0.46f * cosf(TWO_PI * offset / (TAPS - 1)));
}

void decimator_start(void) {
    for (unsigned pair = 0; pair < PAIRS; ++pair) {
        coefficients[pair] = pack_q15(low_pass_tap(2 * pair), low_pass_tap(2 * pair + 1));
    }
}

__attribute__((noinline)) static int32_t convolve(void) {
    int32_t sum = 0;
    for (unsigned pair = 0; pair < PAIRS; ++pair) {
        sum = __smlad(coefficients[pair], history[pair], sum);
    }
    return sum;
}

void decimate(const float* input, unsigned count, float* output) {
    for (unsigned i = 0; i < count; i += 2) {
        /* A ring buffer would spare this copy; the profile shows what that is worth. */
        memmove(history, history + 1, sizeof history - sizeof *history);
        history[PAIRS - 1] = pack_q15(input[i], input[i + 1]);
        *output++ = (float)convolve() / Q15_ONE / Q15_ONE;
    }
}
