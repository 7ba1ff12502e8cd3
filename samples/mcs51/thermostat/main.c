/* A thermostat on an 8052 at 12 MHz. Timer 2 paces the control loop, the core idles in between, and a line goes out
   on the UART ten times a second. Type + or - to move the set point, and s for a line at once. */
#include "board.h"
#include "control.h"

#include <stdio.h>

#define TICKS_PER_REPORT 10

static __xdata struct controller heater = {.set_point = 2100};
static int16_t temperature;

static void report(void) {
    printf("%d.%02d C, set to %d C, heater %u%%\n", temperature / 100, temperature % 100, heater.set_point / 100,
           heater.power * 100U / 255);
}

static void warmer(void) { heater.set_point += 100; }

static void cooler(void) { heater.set_point -= 100; }

static const struct command {
    char key;
    void (*run)(void);
} commands[] = {{'+', warmer}, {'-', cooler}, {'s', report}};

static void obey(char key) {
    for (uint8_t index = 0; index < sizeof commands / sizeof *commands; ++index) {
        if (commands[index].key == key) {
            commands[index].run();
        }
    }
}

void main(void) {
    uint8_t until_report = 1;
    board_start();
    for (;;) {
        wait_for_tick();
        temperature = smooth(read_sensor(heater.power));
        set_heater(regulate(&heater, temperature));
        obey(take_key());
        if (--until_report == 0) {
            until_report = TICKS_PER_REPORT;
            report();
        }
    }
}
