#include "control.h"

#define OUTSIDE 1500
#define WINDOW 8

static int16_t noise(void) {
    static uint16_t state = 0xACE1;
    state = state & 1 ? state >> 1 ^ 0xB400 : state >> 1;
    return (int16_t)(state & 15) - 8;
}

int16_t read_sensor(uint8_t power) {
    static int32_t room = OUTSIDE * 256L;
    room += power * 6 - (room / 256 - OUTSIDE);
    return room / 256 + noise();
}

int16_t smooth(int16_t sample) {
    static __xdata int16_t window[WINDOW];
    static uint8_t next;
    static uint8_t filled;
    int32_t sum = 0;
    window[next++ % WINDOW] = sample;
    if (filled < WINDOW) {
        ++filled;
    }
    for (uint8_t index = 0; index < filled; ++index) {
        sum += window[index];
    }
    return sum / filled;
}

static int32_t clamp(int32_t value, int32_t most) { return value < 0 ? 0 : value > most ? most : value; }

uint8_t regulate(__xdata struct controller* controller, int16_t temperature) {
    const int16_t error = controller->set_point - temperature;
    controller->integral = clamp(controller->integral + error, 255 * 128L);
    controller->power = clamp(error * 2L + (controller->integral >> 7), 255);
    return controller->power;
}
