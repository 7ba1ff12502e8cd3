/* Each function is held back by one thing. None is of a family that the classifier was trained on. */
#include <stdint.h>

#define APART __attribute__((noipa))

uint16_t frame[32][32], turned[32][32];
static volatile uint32_t ready_after;

APART void transpose(void) {
    for (int row = 0; row < 32; ++row) {
        for (int column = 0; column < 32; column += 2) {
            turned[column][row] = frame[row][column];
            turned[column + 1][row] = frame[row][column + 1];
        }
    }
}

APART float cool(float heat) {
    for (int second = 0; second < 40; ++second) {
        heat -= (heat - 21.5f) * 0.03f;
    }
    return heat;
}

APART int is_prime(uint32_t number) {
    for (uint32_t factor = 2; factor < 900; ++factor) {
        if (number % factor == 0) {
            return 0;
        }
    }
    return 1;
}

APART uint32_t twice(uint32_t value) { return 2 * value; }

APART void settle(void) {
    for (ready_after = 1000; ready_after != 0; --ready_after) {
    }
}

APART uint32_t quarter_rounds(uint32_t a, uint32_t b) {
    for (int round = 0; round < 600; ++round) {
        a += b, b ^= a, b = b << 7 | b >> 25;
        a += b, b ^= a, b = b << 9 | b >> 23;
        a += b, b ^= a, b = b << 13 | b >> 19;
    }
    return a;
}

int main(void) {
    transpose();
    settle();
    uint32_t sum = (uint32_t)cool(90) + is_prime(2147483647) + quarter_rounds(1, 2);
    for (int call = 0; call < 2000; ++call) {
        sum += twice(call);
    }
    return sum == 0;
}
