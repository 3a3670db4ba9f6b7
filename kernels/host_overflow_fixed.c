// Needs no GPU. The correct twin of host_overflow.c: unsigned arithmetic wraps round by definition.
#include <limits.h>
#include <stdio.h>

int main(void)
{
    volatile unsigned start = 1;
    int steps = 0;
    for (unsigned value = start; value <= INT_MAX && steps < 40; value += value)
        steps++;
    printf("%d doublings\n", steps);
    return steps != 31;
}
