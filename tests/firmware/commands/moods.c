/* Behaves as a test asks it to, by setting `mood` once main is reached. */
#include "cortex_m.h"

#include <stdio.h>

enum Mood { GREET, FAIL, CRASH, BABBLE, RUN_ON, TICK };

volatile uint32_t mood;
volatile uint32_t ticks;

void SysTick_Handler(void) { ticks = ticks + 1; }

__attribute__((noipa)) static void crash(void) {
    __asm volatile("udf #7"); /* line 14 */
}

__attribute__((noipa)) static int approach(void) {
    crash();
    return 1;
}

int main(void) {
    switch (mood) {
    case FAIL: return 7;
    case CRASH: return approach() + 1;
    case BABBLE: printf("\033]0;title\a\033[31mred\033[0m\rover\b\x9B\xC3\xA4 open"), fflush(stdout); return 0;
    case RUN_ON:
        for (puts("running");;) {
            ticks = ticks * 3 + 1;
        }
    case TICK:
        for (systick_start(1000); ticks < 5;) {
            wait_for_interrupt();
        }
        return 0;
    default: return puts("hello") < 0;
    }
}
