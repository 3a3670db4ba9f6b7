#include "table.h"
#include "tally.hpp"

#include <stdio.h>

int main()
{
    printf("square %d, level %d, %s\n", SQUARE, level(), optimised());
}
