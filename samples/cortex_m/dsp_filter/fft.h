#pragma once

enum { FFT_BITS = 8, FFT_LENGTH = 1 << FFT_BITS };

struct Complex {
    float re, im;
};

void fft_start(void);
void fft(const float* samples, struct Complex* bins);
/* The amplitude of a bin's sine, in decibels below full scale. */
float level_db(struct Complex bin);
