static void (*volatile callback)(void);
static volatile int calls;

__attribute__((noinline)) void notify(void) {
    callback();
    ++calls;
}

int main(void) {
    notify();
    return calls;
}
