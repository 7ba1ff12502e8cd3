#pragma once

#include <stdint.h>

/* Both filters work in place, and carry their history from one block to the next. */
void remove_spikes(int16_t* samples, int count);
void low_pass(int16_t* samples, int count);

uint16_t root_mean_square(const int16_t* samples, int count);
