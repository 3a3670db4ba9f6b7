// What spin_counter.cu and its twins have in common: everything but the wait.
#pragma once
#include "check.cuh"

const int WARPS = 8;

// Later warps work longer, so that the first one really has to wait.
__device__ __forceinline__ void checkIn(int *present, volatile int *share)
{
    int warp = threadIdx.x / 32;
    if (threadIdx.x % 32 == 0) {
        share[warp] = 0;
        for (int i = 0; i < 100 * warp; i++) share[warp] = share[warp] + 1;
        __threadfence_block();
        atomicAdd(present, 1);
    }
    __syncwarp();
}

__device__ __forceinline__ void addUp(const volatile int *share, int *total)
{
    if (threadIdx.x != 0) return;
    int sum = 0;
    for (int warp = 0; warp < WARPS; warp++) sum += share[warp];
    *total = sum;
}

inline int gather(const char *name, void (*kernel)(int *))
{
    int *total, sum = 0;
    CHECK(cudaMalloc(&total, sizeof sum));
    kernel<<<1, 32 * WARPS>>>(total);
    CHECK(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(total));
    printf("%s: total %d\n", name, sum);
    return sum != 100 * WARPS * (WARPS - 1) / 2;
}
