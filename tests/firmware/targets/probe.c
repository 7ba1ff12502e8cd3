/* Uses what sets its core apart, and its data, stack and heap. It exits with 42. */
#include <stdatomic.h>
#include <stdlib.h>

static volatile float single = 2.5f;
static volatile double twice = 8.0;
static atomic_int counter = 20;

int main(void) {
    volatile int* cell = malloc(4096);
    *cell = (int)(single * 4.0f) + (int)(twice * 1.5);
    return *cell + atomic_load_explicit(&counter, memory_order_acquire);
}
