/* The Cortex-M4's packed and saturating arithmetic: Q15 and Q31 filters, a mixer and a motion search. */
#include "bench.h"

#include <arm_acle.h>

enum { ROUNDS = 42000, PAIRS = 128, TAP_PAIRS = 16 };

static int16x2_t input[PAIRS + TAP_PAIRS], taps[TAP_PAIRS], output[PAIRS];

OPAQUE static void filter_q15(void) {
    for (int at = 0; at < PAIRS; ++at) {
        int32_t straight = 0, crossed = 0;
        for (int tap = 0; tap < TAP_PAIRS; ++tap) {
            straight = __smlad(input[at + tap], taps[tap], straight);
            crossed = __smladx(input[at + tap], taps[tap], crossed);
        }
        output[at] = (int16x2_t)((uint16_t)__ssat(straight >> 15, 16) | (uint32_t)__ssat(crossed >> 15, 16) << 16);
    }
}

OPAQUE static int32_t filter_q31(void) {
    int32_t last = 0;
    int64_t energy = 0;
    for (int at = 0; at < PAIRS; ++at) {
        last = __qadd((int32_t)((int64_t)last * 0x70000000 >> 31), __smlawb(input[at], taps[at % TAP_PAIRS], 0));
        energy = __smlald(output[at], output[at], energy);
    }
    return last ^ (int32_t)(energy >> 8);
}

OPAQUE static void mix(void) {
    for (int at = 0; at < PAIRS; ++at) {
        output[at] = __qsub16(__qadd16(output[at], input[at]), __shadd16(input[at + 1], input[at + 2]));
    }
}

OPAQUE static uint32_t best_match(void) {
    uint32_t best = ~0u;
    for (int shift = 0; shift < TAP_PAIRS; ++shift) {
        uint32_t difference = 0;
        for (int at = 0; at < PAIRS / 2; ++at) {
            difference = __usada8((uint8x4_t)input[at + shift], (uint8x4_t)output[at], difference);
        }
        best = difference < best ? difference : best;
    }
    return best;
}

int main(void) {
    uint32_t checksum = 0, seed = 1;
    for (int tap = 0; tap < TAP_PAIRS; ++tap) {
        taps[tap] = (int16x2_t)(next_random(&seed) & 0x0FFF0FFF);
    }
    for (int round = 0; round < ROUNDS; ++round) {
        for (size_t at = 0; at < COUNT(input); ++at) {
            input[at] = (int16x2_t)next_random(&seed);
        }
        filter_q15();
        mix();
        checksum = fold(fold(checksum, (uint32_t)filter_q31()), best_match());
    }
    return verdict(checksum, 0xB0D29205);
}
