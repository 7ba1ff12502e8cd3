__attribute__((noipa)) static int init(void) { return 1; }

int left(void) { return init(); }
