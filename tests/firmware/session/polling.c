/* A main loop whose passes change nothing, so that the engine books them many at a time. */
#include <stdint.h>

volatile uint32_t level;

__attribute__((noinline)) uint32_t poll(void) { return level; }

int main(void) {
    for (;;) {
        poll();
    }
}
