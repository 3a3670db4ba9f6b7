#include "settings.h"
#include "shape.h"

__device__ int ready;

__global__ void wave(int *flag)
{
    while (*flag == 0) {}
    ready = 1;
}

void launch_wave(int count)
{
    wave<<<blocks_for(count), THREADS>>>(nullptr);
}
