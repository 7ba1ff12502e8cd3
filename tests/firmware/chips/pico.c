/* Uses an RP2040 as the Pico SDK does. Exits with the line of the first check that fails, or with 0 after 5 ms. */
#include "cortex_m.h"

#define CHECK(condition) \
    if (!(condition)) { \
        return __LINE__; \
    }

enum { SET = 0x2000, CLEAR = 0x3000, RESETS = 0x4000C000, UART0 = 0x40034000, TIMER = 0x40054000 };
#define SIO 0xD0000000

__attribute__((noipa)) static void* rom_funcs_lookup(char first, char second) {
    uintptr_t pointer = 0x18;
    __asm("" : "+r"(pointer));
    void* (*lookup)(void*, uint32_t) = (void*)(uintptr_t) * (uint16_t*)pointer;
    return (void*)(uintptr_t)(uint16_t)(uintptr_t)lookup(0, first | second << 8);
}

void IRQ1_Handler(void) { REGISTER(TIMER + CLEAR + 0x34) = 2; }

int main(void) {
    void** singles = rom_funcs_lookup('S', 'F');
    void** doubles = rom_funcs_lookup('S', 'D');
    CHECK(((uint32_t(*)(uint32_t))rom_funcs_lookup('L', '3'))(0x00100000) == 11);
    CHECK(((uint32_t(*)(uint32_t))rom_funcs_lookup('R', '3'))(6) == 0x60000000);
    CHECK(((float (*)(float, float))singles[0x0C / 4])(3, 4) == 0.75f);
    CHECK(((int32_t(*)(float))singles[0x1C / 4])(-1.5f) == -2);
    CHECK(((int32_t(*)(float))singles[0x1C / 4])(1e20f) == INT32_MAX);
    CHECK(((uint64_t(*)(float))singles[0x40 / 4])(0) == (uint64_t)0x3F800000 << 32);
    CHECK(((double (*)(double))doubles[0x18 / 4])(6.25) == 2.5);
    CHECK(((double (*)(int64_t, int))doubles[0x60 / 4])(-3, 1) == -1.5);
    CHECK(((float (*)(double))doubles[0x7C / 4])(0.5) == 0.5f);

    REGISTER(SIO + 0x68) = -7;
    REGISTER(SIO + 0x6C) = 2;
    CHECK(REGISTER(SIO + 0x74) == -1u && REGISTER(SIO + 0x70) == -3u);
    CHECK(REGISTER(SIO + 0x104) != 0 && REGISTER(SIO + 0x104) == 0);
    REGISTER(SIO + 0x24) = REGISTER(SIO + 0x1C) = 1 << 25;
    CHECK(REGISTER(SIO + 4) == 1 << 25);
    REGISTER(RESETS + CLEAR) = 1 << 22;
    CHECK(REGISTER(RESETS + 8) == 1 << 22);

    /* 125 MHz / 16 / 78.125 is 100,000 baud. */
    REGISTER(UART0 + 0x24) = 78;
    REGISTER(UART0 + 0x28) = 8;
    REGISTER(UART0 + 0x2C) = 0x70;
    REGISTER(UART0 + SET + 0x30) = 1;
    const uint32_t start = REGISTER(TIMER + 0x28);
    REGISTER(UART0) = 'o';
    REGISTER(UART0) = 'k';
    while (REGISTER(UART0 + 0x18) & 8) {
    }
    CHECK(REGISTER(TIMER + 0x28) - start - 200 <= 1);

    irq_enable(1, 0);
    REGISTER(TIMER + SET + 0x38) = 2;
    REGISTER(TIMER + 0x14) = 5000;
    wait_for_interrupt();
    CHECK(REGISTER(TIMER + 0x28) == 5000 && REGISTER(TIMER + 0x34) == 0);
    return 0;
}
