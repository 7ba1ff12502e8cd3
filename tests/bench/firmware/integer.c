/* Tight integer loops: a table-driven CRC, a sieve, a matrix product and a stream cipher's rounds. */
#include "bench.h"

#include <string.h>

enum { ROUNDS = 7000, SIDE = 24 };

static uint32_t crc_table[256];
static uint8_t bytes[8192];
static int32_t left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];

OPAQUE static uint32_t crc32(const uint8_t* data, size_t length) {
    uint32_t crc = ~0u;
    while (length--) {
        crc = crc_table[(crc ^ *data++) & 0xFF] ^ crc >> 8;
    }
    return ~crc;
}

OPAQUE static uint32_t count_primes(uint8_t* composite, uint32_t limit) {
    uint32_t primes = 0;
    memset(composite, 0, limit);
    for (uint32_t n = 2; n < limit; ++n) {
        if (!composite[n]) {
            ++primes;
            for (uint32_t multiple = n * n; multiple < limit; multiple += n) {
                composite[multiple] = 1;
            }
        }
    }
    return primes;
}

OPAQUE static void multiply(void) {
    for (int row = 0; row < SIDE; ++row) {
        for (int column = 0; column < SIDE; ++column) {
            int32_t sum = 0;
            for (int k = 0; k < SIDE; ++k) {
                sum += left[row][k] * right[k][column];
            }
            product[row][column] = sum;
        }
    }
}

static uint32_t rotated(uint32_t value, int by) { return value << by | value >> (32 - by); }

OPAQUE static void scramble(uint32_t state[16], int rounds) {
    while (rounds--) {
        for (int lane = 0; lane < 4; ++lane) {
            uint32_t *a = &state[lane], *b = &state[4 + (lane + rounds) % 4], *c = &state[8 + lane], *d = &state[15 - lane];
            *a += *b, *d = rotated(*d ^ *a, 16);
            *c += *d, *b = rotated(*b ^ *c, 12);
            *a += *b, *d = rotated(*d ^ *a, 8);
            *c += *d, *b = rotated(*b ^ *c, 7);
        }
    }
}

int main(void) {
    for (uint32_t index = 0; index < 256; ++index) {
        uint32_t entry = index;
        for (int bit = 0; bit < 8; ++bit) {
            entry = entry >> 1 ^ (entry & 1 ? 0xEDB88320u : 0);
        }
        crc_table[index] = entry;
    }
    uint32_t checksum = 0, seed = 1, state[16] = {1};
    for (int round = 0; round < ROUNDS; ++round) {
        left[round % SIDE][round / SIDE % SIDE] = (int16_t)next_random(&seed) / 8;
        right[round / SIDE % SIDE][round % SIDE] = (int16_t)next_random(&seed) / 8;
        checksum = fold(checksum, count_primes(bytes, sizeof bytes - round % 64));
        checksum = fold(checksum, crc32(bytes, sizeof bytes));
        multiply();
        scramble(state, 400);
        checksum = fold(checksum, (uint32_t)product[round % SIDE][3] ^ state[round % 16]);
    }
    return verdict(checksum, 0xF8930EAE);
}
