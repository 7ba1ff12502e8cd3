#pragma once

void decimator_start(void);
/* Writes one sample for every two. */
void decimate(const float* input, unsigned count, float* output);
