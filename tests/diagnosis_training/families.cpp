#include "families.hpp"

#include <fmt/format.h>

#include <random>

namespace everycycle::training {
namespace {

using enum analyzer::Bottleneck;

// clang-format off
constexpr auto all_families = std::to_array<Family>({
    // These are examined in runs with slow flash.
    {FlashWaits, "constants", 2, "EACH(i, 40) { <: x = (x ^ 0x#9E377) + 0x#85EBC; x = (x | 0x#10001) - 0x#27D4E; :> } return x;"},
    {FlashWaits, "table_lookup", 2, "EACH(i, 60) { <: x += table[(x + #) & 63]; :> } return x;"},
    {FlashWaits, "unrolled", 2, "unsigned y = x; EACH(i, 20) { <: <: x += y >> #; y ^= x << #; x -= y >> #; :> :> } return x + y;"},
    {FlashWaits, "scattered", 2, "EACH(i, 60) { <: if ((x + i) & #) { KEEP x += 0x#1235; } else { KEEP x ^= 0x#7771; } :> } return x;"},

    {MemoryTraffic, "copy", 2, "EACH(i, 50) { <: words[i + 64 + #] = words[i + #]; :> } return x;"},
    {MemoryTraffic, "chase", 2, "void** p = &links[x & 63]; EACH(i, 80) { p = *p; <: p = *p; :> } return (unsigned)p;"},
    {MemoryTraffic, "histogram", 2, "EACH(i, 90) { <: words[bytes[i + #] & 63] += 1; :> } return x;"},
    {MemoryTraffic, "globals", 2, "EACH(i, 60) { <: shared[#] = shared[#] + i; shared[#] |= 1; :> } return x;"},
    {MemoryTraffic, "swap", 2, "EACH(i, 60) { <: { char t = bytes[i]; bytes[i] = bytes[200 + # - i]; bytes[150 + # - i] = t; } :> } return x;"},

    {Branches, "ladder", 2, "EACH(i, 100) { unsigned v = bytes[i]; <: if (v & #) { KEEP ++x; } if (v < # * 8) { KEEP --x; } :> } return x;"},
    {Branches, "dispatch", 2, "EACH(i, 100) { switch (bytes[i] & 7) { case 0: KEEP x += #; break; case 1: KEEP x ^= #; break;"
                              "case 2: KEEP --x; break; case 3: KEEP x <<= 1; break; case 4: KEEP x |= #; break; case 5: KEEP x -= #; break; } } return x;"},
    {Branches, "tokens", 2, "EACH(i, 100) { char c = bytes[i]; if (c == ' ') { KEEP ++x; } else if (c < '0') { KEEP x += #; }"
                            "<: else if (c == # * 7) { KEEP x ^= #; } :> else if (c > 'z') { KEEP --x; } } return x;"},
    {Branches, "short_loops", 2, "EACH(i, 60) { for (unsigned v = bytes[i] & #; v; v >>= 1) { if (v & 1) { KEEP ++x; } } } return x;"},

    {SoftwareFloat, "polynomial", 2, "soft y = x; EACH(i, 10) { <: y = y * (soft)0.# + #; :> } return y;"},
    {SoftwareFloat, "calibrate", 2, "EACH(i, 20) { words[i] = bytes[i] * (soft)1.# + (soft)0.#; } return x;"},
    {SoftwareFloat, "threshold", 2, "EACH(i, 20) { <: x += (soft)words[i + #] > (soft)x; :> x ^= words[i] << #; } return x;"},
    {SoftwareFloat, "occasional", 2, "soft sum = 0; EACH(i, 64) { x = x * # + bytes[i]; if (i % 4 == 0) { sum += (soft)(x & 255) / #; } } return sum;"},

    {Division, "digits", 2, "EACH(i, 10) { for (unsigned v = words[i] | 1 << 28, base = shared[0] + #; v; v /= base) { bytes[v % base] ^= 1; } } return x;"},
    {Division, "euclid", 2, "EACH(i, 8) { unsigned a = 0x#FFFFF + i, b = words[i + #] & 0xFFFFF; while (b) { unsigned r = a % b; a = b; b = r; } x += a; } return x;"},
    {Division, "scale", 2, "EACH(i, 30) { <: x += (0x#00000 + i) / (bytes[i + #] | 1); :> } return x;"},
    {Division, "long_division", 2, "EACH(i, 8) { x += ((unsigned long long)words[i] << #) / (words[i + #] | 1); } return x;"},

    {CallOverhead, "accessor", 200, "return words[x & #];"},
    {CallOverhead, "wrapper", 100, "<: x = tiny(x); :> return x + #;"},
    {CallOverhead, "recursion", 8, "if (x < 2) { return x; } x = @(x - 1) + @(x - 2); KEEP return x;"},
    {CallOverhead, "callback", 100, "<: x += callback(x + #); :> return x;"},
    {CallOverhead, "clamp", 200, "return x > # ? # : x;"},

    {BusyWaiting, "flag", 2, "for (unsigned seen = ticks; ticks == seen;) {} return x;"},
    {BusyWaiting, "status_bit", 3, "while ((SYSTICK[0] & 0x10000) == 0) {} return x;"},
    {BusyWaiting, "timeout", 2, "for (unsigned start = now(); now() - start < 2;) {} return x;"},
    {BusyWaiting, "counted_delay", 2, "for (volatile unsigned i = 0; i < #0; ++i) {} return x;"},
    {BusyWaiting, "nop_delay", 2, "EACH(i, #0) { <: __asm volatile(\"nop\"); :> } return x;"},

    {Computation, "xorshift", 2, "EACH(i, 60) { x ^= x << 13; <: x ^= x >> #; x ^= x << #; :> } return x;"},
    {Computation, "hash", 2, "EACH(i, 60) { x ^= bytes[i]; <: x *= x + #; x += x >> #; :> } return x;"},
    {Computation, "horner", 2, "fast y = x, t = bytes[x]; EACH(i, 40) { <: y = y * t + t; t = t * t - y; :> } return y > 0;"},
    {Computation, "bit_count", 2, "EACH(i, 40) { unsigned v = x + i; v -= v >> 1 & 0x55555555; v = (v & 0x33333333) + (v >> 2 & 0x33333333); x += v * # >> #; } return x;"},
});
// clang-format on

constexpr std::string_view prelude = R"(
#define EACH(i, n) for (unsigned i = 0; i < n; ++i)
#define KEEP __asm volatile("");
#define APART __attribute__((noipa))
#define SYSTICK ((volatile unsigned*)0xE000E010)
#ifdef __ARM_FP
typedef double soft; typedef float fast;
#else
typedef float soft; typedef unsigned fast;
#endif
unsigned words[192]; unsigned char bytes[256]; void* links[64];
volatile unsigned shared[32], ticks;
const unsigned table[64] = {17, 4, 91, 250, 33, 8, [40] = 77, 12, 5};
APART unsigned tiny(unsigned x) { return x + 1; }
APART unsigned now(void) { return ticks; }
APART void tick(void) { ++ticks; }
APART void done(void) { for (;;) {} }
unsigned (*volatile callback)(unsigned);
APART void refill(void) {
    unsigned r = 1;
    EACH(i, 256) { r = r * 1664525 + 1013904223; bytes[i] = r >> 24; words[i % 192] = r; links[i % 64] = &links[r >> 26]; }
    shared[0] = 0;
}
void reset(void);
__attribute__((section(".vectors"))) void (*const vectors[16])(void) = {(void (*)(void))0x20002000, reset, [15] = tick};
)";

constexpr std::string_view start_up = R"(
void reset(void) {
#ifdef __ARM_FP
    *(volatile unsigned*)0xE000ED88 = 0xF00000;
#endif
    callback = tiny; SYSTICK[1] = 3000; SYSTICK[0] = 7;
)";

/// Consumes `pattern` up to its end, or to the `:>` that closes it.
std::string expand(std::string_view& pattern, std::string_view name, std::mt19937& random) {
    std::string text;
    while (!pattern.empty() && !pattern.starts_with(":>")) {
        if (pattern.starts_with("<:")) {
            const std::string_view group = pattern.substr(2);
            for (auto times = random() % 4 + 1; times > 0; --times) {
                pattern = group;
                text += expand(pattern, name, random);
            }
            pattern.remove_prefix(2);
            continue;
        }
        const char next = pattern.front();
        pattern.remove_prefix(1);
        text += next == '#' ? std::to_string(random() % 27 + 3) : next == '@' ? std::string(name) : std::string{next};
    }
    return text;
}

} // namespace

std::span<const Family> families() { return all_families; }

std::string generate_program(unsigned seed) {
    std::mt19937 random(seed);
    std::string functions(prelude);
    std::string calls(start_up);
    for (const Family& family : all_families) {
        for (unsigned member = 0; member < members_of_a_family; ++member) {
            const std::string name = fmt::format("{}_{}", family.name, member);
            std::string_view pattern = family.body;
            functions += fmt::format("APART unsigned {}(unsigned x) {{ {} }}\n", name, expand(pattern, name, random));
            calls += fmt::format("    refill(); EACH(i, {}) {{ {}(i + 1); }}\n", family.calls, name);
        }
    }
    return functions + calls + "    done();\n}\n";
}

} // namespace everycycle::training
