#include <stdio.h>
#include <stdlib.h>

int main()
{
    char line[32];
    long number = fgets(line, sizeof line, stdin) ? strtol(line, NULL, 10) : 0;
    printf("#define SQUARE %ld\n", number * number);
}
