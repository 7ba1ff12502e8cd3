#pragma once

#include <stdint.h>

enum { SINE_ONE = 1 << 14 };

/* Angles are in 2^-32 turns, so that they wrap by themselves. */
int32_t sine(uint32_t angle);
static inline uint32_t turns_per_sample(uint32_t hertz, uint32_t rate) { return hertz * (UINT32_MAX / rate); }

uint16_t strongest_frequency(const int16_t* samples, int count, uint32_t rate);
