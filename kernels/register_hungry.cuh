// What register_hungry.cu and its twin have in common: a state too large for 64 registers, and the host's check of it.
#pragma once
#include "check.cuh"

const int THREADS = 1024, WORDS = 80, ROUNDS = 200;

__host__ __device__ __forceinline__ unsigned scramble(unsigned seed, int rounds)
{
    unsigned state[WORDS], sum = 0;
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif
    UNROLL for (int w = 0; w < WORDS; w++) state[w] = seed * 31u + w;
    for (int r = 0; r < rounds; r++) {
        UNROLL for (int w = 0; w < WORDS; w++) state[w] = state[w] * 69069u + (state[(w + 11) % WORDS] >> 5);
    }
    UNROLL for (int w = 0; w < WORDS; w++) sum = sum * 3u + state[w];
    return sum;
}

inline int launch(void (*kernel)(unsigned *, int))
{
    unsigned *out, last = 0;
    CHECK(cudaMalloc(&out, THREADS * sizeof last));
    kernel<<<1, THREADS>>>(out, ROUNDS);
    CHECK(cudaMemcpy(&last, out + THREADS - 1, sizeof last, cudaMemcpyDeviceToHost));
    printf("last %u\n", last);
    return last != scramble(THREADS - 1, ROUNDS);
}
