__attribute__((noipa)) static int init(void) { return 2; }

int right(void) { return init(); }
