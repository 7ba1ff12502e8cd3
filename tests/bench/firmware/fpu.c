/* Single-precision hardware floating point: an FFT, a biquad cascade and normalising vectors. */
#include "bench.h"

enum { ROUNDS = 13000, POINTS = 256, STAGES = 4 };

typedef struct {
    float real, imaginary;
} Complex;

static Complex twiddles[POINTS / 2], spectrum[POINTS];
static float samples[POINTS], delays[STAGES][2];

static Complex times(Complex a, Complex b) {
    return (Complex){a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

/* Leaves its result in bit-reversed order. */
OPAQUE static void transform(Complex* data) {
    for (int half = POINTS / 2, stride = 1; half > 0; half /= 2, stride *= 2) {
        for (Complex* block = data; block < data + POINTS; block += 2 * half) {
            for (int k = 0; k < half; ++k) {
                const Complex a = block[k], b = block[k + half];
                block[k] = (Complex){a.real + b.real, a.imaginary + b.imaginary};
                block[k + half] = times((Complex){a.real - b.real, a.imaginary - b.imaginary}, twiddles[k * stride]);
            }
        }
    }
}

OPAQUE static void low_pass(float* signal, float delay[2]) {
    for (float* sample = signal; sample < signal + POINTS; ++sample) {
        const float in = *sample, out = __builtin_fmaf(0.0675f, in, delay[0]);
        delay[0] = __builtin_fmaf(1.143f, out, __builtin_fmaf(0.135f, in, delay[1]));
        delay[1] = __builtin_fmaf(-0.4128f, out, 0.0675f * in);
        *sample = out;
    }
}

OPAQUE static float steadiest_phase(const Complex* data) {
    float best = -1;
    for (const Complex* bin = data; bin < data + POINTS; ++bin) {
        const float cosine = bin->real / __builtin_sqrtf(bin->real * bin->real + bin->imaginary * bin->imaginary + 1);
        best = cosine > best ? cosine : best;
    }
    return best;
}

int main(void) {
    twiddles[0] = (Complex){1, 0};
    for (int k = 1; k < POINTS / 2; ++k) {
        twiddles[k] = times(twiddles[k - 1], (Complex){0.99969882f, -0.02454123f});
    }
    uint32_t checksum = 0, seed = 1;
    for (int round = 0; round < ROUNDS; ++round) {
        for (int at = 0; at < POINTS; ++at) {
            samples[at] = (int16_t)next_random(&seed) * (1.0f / 32768);
        }
        for (int stage = 0; stage < STAGES; ++stage) {
            low_pass(samples, delays[stage]);
        }
        for (int at = 0; at < POINTS; ++at) {
            spectrum[at] = (Complex){samples[at], 0};
        }
        transform(spectrum);
        checksum = fold_float(checksum, steadiest_phase(spectrum));
    }
    return verdict(checksum, 0xE6E476C8);
}
