/* The tests count the lines of this file. */
struct Thread {
    char state;
    void* stack;
    char name[8];
} thread;

volatile int sink;
int left(void);
int right(void);

#define TEN(x) x x x x x x x x x x

/* The linker discards this, and leaves its lines at address 0, on top of all the rest. */
void discarded(void) { TEN(TEN(TEN(sink++;))) }

static inline __attribute__((always_inline)) void poke(int value) { sink = value; }

int main(void) {
    poke(left());

    thread.state = right();
    return 0;
}
