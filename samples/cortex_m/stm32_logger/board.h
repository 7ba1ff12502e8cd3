#pragma once

#include <stdint.h>

enum { BLOCK_SAMPLES = 100 };

void board_start(void);

/* Sleeps until the ADC has filled a block, at 1,000 samples a second. */
const volatile uint16_t* wait_for_block(void);
uint8_t read_sensor(uint8_t address, uint8_t reg);
void print(const char* text);
/* The last key that was typed, once; otherwise 0. */
char take_key(void);
void toggle_led(void);
void serve_watchdog(void);
