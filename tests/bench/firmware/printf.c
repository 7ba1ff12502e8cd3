/* newlib's formatted output, and its parsers reading that back. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 110000 };

int main(void) {
    static const char* const units[] = {"mV", "rpm", "degC", "kPa"};
    uint32_t checksum = 0, seed = 1;
    for (int round = 0; round < ROUNDS; ++round) {
        char line[96];
        const uint32_t value = next_random(&seed);
        const int length = snprintf(line, sizeof line, "%08lx,%ld,%.3f,%-6s|%5d%c", (unsigned long)value,
                                    (long)value / 1000, (int16_t)value / 7.0, units[value % 4], round, 'a' + round % 26);
        char* rest;
        checksum = fold(checksum, strtoul(line, &rest, 16));
        checksum = fold(checksum, (uint32_t)strtol(rest + 1, &rest, 10));
        checksum = fold(checksum, (uint32_t)(length + atoi(rest + 1) + (strchr(rest, '|') - line)));
    }
    return verdict(checksum, 0x067AE744);
}
