/* Counts the falling edges on INT0. */
#include <8051.h>

volatile unsigned char presses;

void on_key(void) __interrupt(0) { ++presses; }

void main(void) {
    IT0 = 1;
    EX0 = 1;
    EA = 1;
    for (;;) {
    }
}
