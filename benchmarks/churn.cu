// A kernel whose time is in proportion to ROUNDS: about 1 ms on an H100. It serves as a kernel case and as a program.
#include <cstdio>
#ifndef ROUNDS
#define ROUNDS 60000
#endif

__global__ void churn(unsigned *out, int rounds)
{
    unsigned state = threadIdx.x;
#pragma unroll 1
    for (int r = 0; r < rounds; r++) state = state * 1664525u + (state >> 7);
    out[blockIdx.x * blockDim.x + threadIdx.x] = state;
}

int main()
{
    unsigned *out;
    cudaMalloc(&out, 64 * 128 * sizeof(unsigned));
    churn<<<64, 128>>>(out, ROUNDS);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    puts("done");
}
