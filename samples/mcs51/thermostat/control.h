#pragma once

#include <stdint.h>

/* Temperatures are in hundredths of a degree. */
struct controller {
    int16_t set_point;
    int32_t integral;
    uint8_t power;
};

/* Stands in for a sensor in a room that the heater warms. */
int16_t read_sensor(uint8_t power);
int16_t smooth(int16_t sample);
uint8_t regulate(__xdata struct controller* controller, int16_t temperature);
