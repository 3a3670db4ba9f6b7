// The two correct twins of spin_counter.cu: a volatile read, and a barrier. kernels.csv has the time of each.
#include "spin_counter.cuh"

__global__ void gatherVolatile(int *total)
{
    __shared__ int present;
    __shared__ volatile int share[WARPS];
    if (threadIdx.x == 0) present = 0;
    __syncthreads();
    checkIn(&present, share);
    while (*(volatile int *)&present < WARPS) {}
    __threadfence_block();
    addUp(share, total);
}

__global__ void gatherBarrier(int *total)
{
    __shared__ int present;
    __shared__ volatile int share[WARPS];
    if (threadIdx.x == 0) present = 0;
    __syncthreads();
    checkIn(&present, share);
    __syncthreads();
    addUp(share, total);
}

int main() { return gather("volatile", gatherVolatile) | gather("barrier", gatherBarrier); }
