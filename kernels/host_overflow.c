// Needs no GPU. Wrong from host -O2 on: the loop relies on a signed sum wrapping round, which is undefined, so the
// optimiser takes its test for always true. The twin is host_overflow_fixed.c.
#include <stdio.h>

int main(void)
{
    volatile int start = 1;
    int steps = 0;
    for (int value = start; value > 0 && steps < 40; value += value)
        steps++;
    printf("%d doublings\n", steps);
    return steps != 31;
}
