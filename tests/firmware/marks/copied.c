/* Optimised, this has lines in several copies, and a parameter that changes before its function's first instruction. */
#include <stdint.h>

static volatile uint32_t out;
static volatile uint32_t length_in = 8;

__attribute__((noipa)) static void spin(uint32_t passes) {
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(passes) : : "cc");
}

static inline __attribute__((always_inline)) void pulse(uint32_t passes) {
    out = 1;
    spin(passes);
    out = 0;
}

__attribute__((noipa)) static void twice(void) {
    pulse(10);
    pulse(100);
}

__attribute__((noipa)) static void threaded(uint32_t slow) {
    if (slow) {
        spin(5);
    }
    out = 7;
    slow ? spin(50) : spin(1);
    out = 8;
}

__attribute__((noipa)) static void count_down(uint32_t length) {
    while (length--) {
        out = length;
    }
}

__attribute__((noipa)) static float half(float value) { return value / 2; }

#define THRICE(value)                                                                                                  \
    do {                                                                                                               \
        out = value;                                                                                                   \
        out = value;                                                                                                   \
        out = value;                                                                                                   \
    } while (0)

static inline __attribute__((always_inline)) void count_up(void) {
    for (uint32_t step = 0; step < length_in; ++step) {
        THRICE(step);
    }
}

struct pair {
    int32_t first;
    int16_t second;
};

__attribute__((noipa)) static void take_apart(uint32_t before, struct pair pair, uint32_t after) {
    out = before + after;
    spin(1);
    out = (uint32_t)(pair.first + pair.second);
}

int main(void) {
    for (uint32_t round = 0; round < 10; ++round) {
        twice();
        threaded(round % 2);
        pulse(1);
    }
    count_up();
    take_apart(1, (struct pair){2, -3}, 4);
    count_down(length_in);
    return half(5) != 2.5F;
}
