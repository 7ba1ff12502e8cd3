/* Linked with the toolchain's defaults, so without a vector table. It needs its data, a heap, a stack and the FPU. */
#include <stdio.h>
#include <stdlib.h>

static volatile float half = 21;

int main(void) {
    char* text = malloc(100000);
    snprintf(text, 100000, "%d", (int)(half * 2));
    puts(text);
    return 7;
}
