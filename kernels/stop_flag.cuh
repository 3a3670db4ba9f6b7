// What stop_flag.cu and its twin have in common: the search that one warp wins early.
#pragma once
#include "check.cuh"

const unsigned KEY = 500;

__device__ __forceinline__ bool fits(unsigned attempt) { return threadIdx.x / 32 == 2 && attempt == KEY; }

inline int search(void (*kernel)(unsigned *, unsigned))
{
    unsigned *key, got = 0;
    CHECK(cudaMalloc(&key, sizeof got));
    kernel<<<1, 256>>>(key, 400000);
    CHECK(cudaMemcpy(&got, key, sizeof got, cudaMemcpyDeviceToHost));
    printf("key %u\n", got);
    return got != KEY;
}
