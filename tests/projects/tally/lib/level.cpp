#include "tally.hpp"

int level()
{
    return LEVEL;
}
