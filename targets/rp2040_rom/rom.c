/* Stands in for the RP2040's boot ROM, whose routines the Pico SDK calls through the tables of datasheet section 2.8.
 * The results are the ROM's, but the code is the C library's, and takes other times. */
#include <math.h>
#include <stdint.h>
#include <string.h>

/* Firmware keeps these addresses in 16 bits, so they come before the library. */
#define EARLY __attribute__((section(".early"), used))

EARLY static uint32_t popcount32(uint32_t value) { return __builtin_popcount(value); }
EARLY static uint32_t clz32(uint32_t value) { return value != 0 ? __builtin_clz(value) : 32; }
EARLY static uint32_t ctz32(uint32_t value) { return value != 0 ? __builtin_ctz(value) : 32; }

EARLY static uint32_t reverse32(uint32_t value) {
    value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
    value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
    return __builtin_bswap32((value & 0x0F0F0F0F) << 4 | (value >> 4 & 0x0F0F0F0F));
}

EARLY static void* fill(void* to, int byte, size_t count) { return memset(to, byte, count); }
EARLY static void* copy(void* to, const void* from, size_t count) { return memcpy(to, from, count); }
EARLY static void set_up_flash(void) {}

/* Conversions to whole numbers round down and saturate. */
#define CONVERSIONS(P, F, S, NAME, T, LEAST, MOST)                                                                     \
    static T P##2##NAME(F x, int point) {                                                                              \
        x = floor##S(point != 0 ? ldexp##S(x, point) : x);                                                             \
        return x >= (F)MOST ? MOST : x > (F)LEAST ? (T)x : LEAST;                                                      \
    }                                                                                                                  \
    static T P##2##NAME##_whole(F x) { return P##2##NAME(x, 0); }                                                      \
    static F NAME##2##P(T n, int point) { return ldexp##S((F)n, -point); }                                             \
    static F NAME##2##P##_whole(T n) { return (F)n; }

#define ARITHMETIC(P, F, S, OTHER)                                                                                     \
    static F P##add(F a, F b) { return a + b; }                                                                        \
    static F P##sub(F a, F b) { return a - b; }                                                                        \
    static F P##mul(F a, F b) { return a * b; }                                                                        \
    static F P##div(F a, F b) { return a / b; }                                                                        \
    static int P##cmp(F a, F b) { return (a > b) - (a < b); }                                                          \
    static OTHER P##convert(F x) { return (OTHER)x; }                                                                  \
    CONVERSIONS(P, F, S, fix, int32_t, INT32_MIN, INT32_MAX)                                                           \
    CONVERSIONS(P, F, S, ufix, uint32_t, 0, UINT32_MAX)                                                                \
    CONVERSIONS(P, F, S, fix64, int64_t, INT64_MIN, INT64_MAX)                                                         \
    CONVERSIONS(P, F, S, ufix64, uint64_t, 0, UINT64_MAX)

ARITHMETIC(single_, float, f, double)
ARITHMETIC(double_, double, , float)

/* These return the sine and the cosine together, in registers. */
typedef float SinglePair __attribute__((vector_size(8)));
typedef double DoublePair __attribute__((vector_size(16)));
static SinglePair single_sincos(float x) { return (SinglePair){sinf(x), cosf(x)}; }
static DoublePair double_sincos(double x) { return (DoublePair){sin(x), cos(x)}; }

/* clang-format off */
#define TABLE(P, S, SINE) {                                                                                            \
    P##add, P##sub, P##mul, P##div, P##cmp, P##cmp, sqrt##S,                                                           \
    P##2fix_whole, P##2fix, P##2ufix_whole, P##2ufix, fix2##P##_whole, fix2##P, ufix2##P##_whole, ufix2##P,            \
    cos##S, SINE, tan##S, P##sincos, exp##S, log##S, P##cmp, atan2##S,                                                 \
    fix642##P##_whole, fix642##P, ufix642##P##_whole, ufix642##P,                                                      \
    P##2fix64_whole, P##2fix64, P##2ufix64_whole, P##2ufix64, P##convert}
/* clang-format on */

/* The byte two before the first table gives its length in words. */
__attribute__((section(".tables"))) static const struct {
    uint8_t header[4];
    void* singles[32];
    void* doubles[32];
} arithmetic = {{0, 0, 32, 0}, TABLE(single_, f, single_sincos), TABLE(double_, , sin)};

#define CODE(a, b) ((a) | (b) << 8)

EARLY static const void* lookup(const void* table, uint32_t code) {
    (void)table;
    switch (code) {
    case CODE('P', '3'): return popcount32;
    case CODE('R', '3'): return reverse32;
    case CODE('L', '3'): return clz32;
    case CODE('T', '3'): return ctz32;
    case CODE('M', 'S'):
    case CODE('S', '4'): return fill;
    case CODE('M', 'C'):
    case CODE('C', '4'): return copy;
    case CODE('I', 'F'):
    case CODE('E', 'X'):
    case CODE('F', 'C'):
    case CODE('C', 'X'): return set_up_flash;
    case CODE('S', 'F'): return arithmetic.singles;
    case CODE('S', 'D'): return arithmetic.doubles;
    default: return 0;
    }
}

/* At 0x10: the magic, version 3, two tables that only the lookup would read, and the lookup. */
__attribute__((section(".header"), used)) static const struct {
    char magic[4];
    uint16_t tables[2];
    const void* (*lookup)(const void*, uint32_t);
} header = {{'M', 'u', 1, 3}, {0, 0}, lookup};

/* The ROM has no RAM, and a write to it is ignored. */
int* __errno(void) { return (int*)header.tables; }
