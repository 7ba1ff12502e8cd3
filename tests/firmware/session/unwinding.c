/* longjmp out of a recursion, and a switch that goes through a helper. */
#include <setjmp.h>

static jmp_buf escape;
static volatile int sink;

__attribute__((noipa)) static void dive(int depth) {
    if (depth == 0 && sink >= 0) {
        longjmp(escape, 1);
    }
    if (depth > 0) {
        dive(depth - 1);
    }
    ++sink;
}

__attribute__((noipa)) static void attempt(void) {
    if (setjmp(escape) == 0) {
        dive(4);
    }
}

__attribute__((noipa, optimize("Os"))) static void choose(int which) {
    switch (which) {
    case 0: sink += 3; break;
    case 1: sink ^= 5; break;
    case 2: sink <<= 1; break;
    case 3: sink |= 8; break;
    case 4: sink &= 63; break;
    case 5: sink = 1; break;
    }
}

int main(void) {
    for (int round = 0; round < 12; ++round) {
        attempt();
        choose(round % 6);
    }
    return 7;
}
