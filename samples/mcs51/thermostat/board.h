#pragma once

#include <8052.h>
#include <stdint.h>

#define TIMER2_VECTOR 5

/* SDCC fills the vector table from the handlers that the file with main() can see. */
void pwm_interrupt(void) __interrupt(TF0_VECTOR);
void uart_interrupt(void) __interrupt(SI0_VECTOR);
void tick_interrupt(void) __interrupt(TIMER2_VECTOR);

void board_start(void);
/* Returns 100 times a second. */
void wait_for_tick(void);
void set_heater(uint8_t power);
/* 0 if nothing was typed. */
char take_key(void);
