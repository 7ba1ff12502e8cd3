/* ARMv6-M code at -Os, where every operation sets flags and division is a call: packing and unpacking a text log. */
#include "bench.h"

#include <string.h>

enum { ROUNDS = 880, WINDOW = 96, LONGEST = 18 };

static uint8_t text[2048], packed[4096], unpacked[2048];

OPAQUE static uint8_t* put_decimal(uint8_t* out, uint32_t value, int digits) {
    for (int place = digits; place-- > 0; value /= 10) {
        out[place] = (uint8_t)('0' + value % 10);
    }
    return out + digits;
}

OPAQUE static void write_log(uint32_t* seed) {
    static const char* const words[] = {"pump on ", "pump off ", "level=", "flow=", "alarm "};
    for (uint8_t* out = text; out < text + sizeof text - 16; *out++ = '\n') {
        const char* word = words[next_random(seed) % COUNT(words)];
        memcpy(out, word, strlen(word));
        out = put_decimal(out + strlen(word), *seed >> 16, 5);
    }
}

/* A match is a byte of length with the top bit set, then a byte of distance. */
OPAQUE static size_t pack(void) {
    size_t size = 0;
    for (size_t at = 0; at < sizeof text;) {
        size_t best = 0, distance = 0;
        for (size_t back = 1; back <= WINDOW && back <= at; ++back) {
            size_t length = 0;
            while (length < LONGEST && at + length < sizeof text && text[at + length] == text[at + length - back]) {
                ++length;
            }
            if (length > best) {
                best = length, distance = back;
            }
        }
        if (best > 2) {
            packed[size++] = (uint8_t)(0x80 | best), packed[size++] = (uint8_t)distance, at += best;
        } else {
            packed[size++] = text[at++];
        }
    }
    return size;
}

OPAQUE static void unpack(const uint8_t* in, const uint8_t* end) {
    for (uint8_t* out = unpacked; in < end; ++in) {
        if (*in < 0x80) {
            *out++ = *in;
            continue;
        }
        for (int length = *in++ & 0x7F; length > 0; --length, ++out) {
            *out = out[-*in];
        }
    }
}

int main(void) {
    uint32_t checksum = 0, seed = 1;
    for (int round = 0; round < ROUNDS; ++round) {
        write_log(&seed);
        const size_t size = pack();
        unpack(packed, packed + size);
        checksum = fold(checksum, memcmp(text, unpacked, sizeof text) == 0 ? size : 0);
    }
    return verdict(checksum, 0x5C520D53);
}
