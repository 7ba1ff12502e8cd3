#include "biquad.h"

#include <math.h>

struct Biquad biquad_notch(float frequency, float quality) {
    const float alpha = sinf(TWO_PI * frequency) / (2 * quality);
    const float gain = 1 / (1 + alpha);
    const float middle = -2 * cosf(TWO_PI * frequency) * gain;
    return (struct Biquad){.b0 = gain, .b1 = middle, .b2 = gain, .a1 = middle, .a2 = (1 - alpha) * gain};
}

/* Transposed direct form II. */
void biquad_filter(struct Biquad* filter, float* samples, unsigned count) {
    struct Biquad f = *filter;
    for (unsigned i = 0; i < count; ++i) {
        const float in = samples[i];
        const float out = f.b0 * in + f.state1;
        f.state1 = f.b1 * in - f.a1 * out + f.state2;
        f.state2 = f.b2 * in - f.a2 * out;
        samples[i] = out;
    }
    *filter = f;
}
