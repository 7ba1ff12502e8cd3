#pragma once

#define TWO_PI 6.2831853f

struct Biquad {
    float b0, b1, b2, a1, a2;
    float state1, state2;
};

/* The frequency is a fraction of the sample rate. */
struct Biquad biquad_notch(float frequency, float quality);
void biquad_filter(struct Biquad* filter, float* samples, unsigned count);
