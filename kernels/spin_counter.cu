// Passes under -G and hangs in release. Warps check in with atomicAdd and then poll the counter through a plain
// load, which the optimiser may take out of the loop. The twins are in spin_counter_fixed.cu.
#include "spin_counter.cuh"

__global__ void gatherPlain(int *total)
{
    __shared__ int present;
    __shared__ volatile int share[WARPS];
    if (threadIdx.x == 0) present = 0;
    __syncthreads();
    checkIn(&present, share);
    while (present < WARPS) {}
    addUp(share, total);
}

int main() { return gather("plain", gatherPlain); }
