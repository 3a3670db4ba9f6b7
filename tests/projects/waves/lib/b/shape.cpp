#include "shape.h"
#include "settings.h"

int blocks_for(int count)
{
    return (count + THREADS - 1) / THREADS;
}
