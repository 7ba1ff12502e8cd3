/* A flat profile over 2,048 different functions, as generated control code has: translation time and the host's
 * instruction cache count here. */
#include "bench.h"

enum { ROUNDS = 5000 };

static uint32_t signals[256];

/* clang-format off */
#define FOUR(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define SIXTEEN(X, n) FOUR(X, n##0) FOUR(X, n##1) FOUR(X, n##2) FOUR(X, n##3)
#define SIXTY_FOUR(X, n) SIXTEEN(X, n##0) SIXTEEN(X, n##1) SIXTEEN(X, n##2) SIXTEEN(X, n##3)
#define GROUPS(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define ALL_GROUPS(X) GROUPS(X, 1) GROUPS(X, 2) GROUPS(X, 3) GROUPS(X, 4)

#define BLOCK(n)                                                                  \
    OPAQUE static uint32_t block_##n(uint32_t in) {                               \
        uint32_t out = signals[n % 251] + in * (n % 97 + 3);                      \
        if (signals[n % 241] % 16 > n % 19) {                                     \
            out ^= signals[n % 239] >> (n % 13 + 1);                              \
        } else {                                                                  \
            signals[n % 233] += out / (n % 29 + 3);                               \
        }                                                                         \
        for (uint32_t pass = 0; pass != n % 4; ++pass) {                           \
            out = fold(out, signals[(out + pass) % 256]);                         \
        }                                                                         \
        const int32_t limited = (int32_t)out < -n ? -n : (int32_t)out;            \
        signals[n % 229] = (uint32_t)limited + (n % 3 ? (uint16_t)in : in >> 9);  \
        return out + n;                                                           \
    }
#define CALL_BLOCK(n) value = block_##n(value);
#define GROUP(n) SIXTY_FOUR(BLOCK, n) OPAQUE static uint32_t group_##n(uint32_t value) { SIXTY_FOUR(CALL_BLOCK, n) return value; }
#define CALL_GROUP(n) checksum = group_##n(checksum);

ALL_GROUPS(GROUP)
/* clang-format on */

int main(void) {
    uint32_t checksum = 1;
    for (int round = 0; round < ROUNDS; ++round) {
        ALL_GROUPS(CALL_GROUP)
    }
    return verdict(checksum, 0xD24EE41D);
}
