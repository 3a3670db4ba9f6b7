// Prints its arguments, its input and the variable COLOUR. Prints, then spoils, each file that an argument names, with
// or without an @ in front.
#include <stdio.h>
#include <stdlib.h>

static void copy(FILE *from)
{
    for (int c = fgetc(from); c != EOF; c = fgetc(from))
        putchar(c);
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        printf("[%s]\n", words[i]);
        FILE *file = fopen(words[i] + (words[i][0] == '@'), "r+");
        if (!file)
            continue;
        copy(file);
        fputs("scribble\n", file);
        fclose(file);
    }
    copy(stdin);
    const char *colour = getenv("COLOUR");
    if (colour)
        puts(colour);
    return 0;
}
