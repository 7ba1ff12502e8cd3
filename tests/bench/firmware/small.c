/* Next to no work, so that a run is all start-up and report. */
#include <stdio.h>

int main(void) { return printf("%d cycles well spent\n", 42) < 0; }
