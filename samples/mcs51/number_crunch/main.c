/* What arithmetic costs on an 8-bit core: a CRC, a sort, a sieve, floating point and recursion, over and over.
   Each round leaves a line of results in `line`, and writes its number to port 1. */
#include <8052.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT 64
#define SIEVE_SIZE 500

static __xdata uint16_t numbers[COUNT];
static __xdata uint8_t composite[SIEVE_SIZE];
__xdata char line[64];

static void fill(uint32_t seed) {
    for (uint8_t index = 0; index < COUNT; ++index) {
        seed = seed * 1103515245 + 12345;
        numbers[index] = seed >> 16;
    }
}

static uint32_t crc32(const uint8_t* bytes, uint16_t size) {
    uint32_t crc = 0xFFFFFFFF;
    while (size-- > 0) {
        crc ^= *bytes++;
        for (uint8_t bit = 0; bit < 8; ++bit) {
            crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
        }
    }
    return ~crc;
}

static void sort(void) {
    for (uint8_t sorted = 1; sorted < COUNT; ++sorted) {
        const uint16_t moving = numbers[sorted];
        uint8_t place = sorted;
        for (; place > 0 && numbers[place - 1] > moving; --place) {
            numbers[place] = numbers[place - 1];
        }
        numbers[place] = moving;
    }
}

static uint16_t count_primes(void) {
    uint16_t primes = 0;
    memset(composite, 0, sizeof composite);
    for (uint16_t number = 2; number < SIEVE_SIZE; ++number) {
        if (!composite[number]) {
            ++primes;
            for (uint16_t multiple = 2 * number; multiple < SIEVE_SIZE; multiple += number) {
                composite[multiple] = 1;
            }
        }
    }
    return primes;
}

static uint16_t root_mean_square(void) {
    float sum = 0;
    for (uint8_t index = 0; index < COUNT; ++index) {
        sum += (float)numbers[index] * numbers[index];
    }
    return sqrtf(sum / COUNT);
}

static uint16_t fibonacci(uint8_t n) __reentrant { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

void finish_round(uint8_t round) { P1 = round; }

void main(void) {
    for (uint8_t round = 1;; ++round) {
        fill(round);
        sort();
        sprintf(line, "%lx %u %u %u", crc32((const uint8_t*)"123456789", 9), count_primes(), fibonacci(12),
                root_mean_square());
        crc32((const uint8_t*)numbers, sizeof numbers);
        finish_round(round);
    }
}
