/* A workload does a fixed amount of work and folds its results into a checksum. The expected checksums are those that
 * qemu-system-arm computes. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* Keeps a function a function, and its arguments unknown to the optimiser. */
#define OPAQUE __attribute__((noipa))

static inline uint32_t fold(uint32_t checksum, uint32_t value) { return (checksum << 5 | checksum >> 27) + value; }

static inline uint32_t fold_float(uint32_t checksum, float value) {
    return fold(checksum, (union { float real; uint32_t bits; }){value}.bits);
}

static inline uint32_t next_random(uint32_t* state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    return *state ^= *state << 5;
}

/* The exit status. */
static inline int verdict(uint32_t checksum, uint32_t expected) {
    if (checksum != expected) {
        printf("checksum 0x%08lX, expected 0x%08lX\n", (unsigned long)checksum, (unsigned long)expected);
    }
    return checksum != expected;
}
