#pragma once

#include <stdint.h>

enum { SAMPLE_RATE = 4000, BLOCK_LENGTH = 80 };

void sensor_start(void);
/* Sleeps until a block is full. It stays the caller's until the next one is. */
int16_t* sensor_wait_for_block(void);
uint32_t sensor_overruns(void);
