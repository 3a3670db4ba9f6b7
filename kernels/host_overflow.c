// Needs no GPU. Wrong once the host optimises (gcc 12 from -O2, gcc 13 from -O1): the loop relies on a signed sum
// wrapping round, which is undefined, so its test is taken for always true. The twin is host_overflow_fixed.c.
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
