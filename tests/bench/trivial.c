// Measures how long a simulator takes to start and end.
#include <stdio.h>

int main(void) { return puts("trivial") < 0; }
