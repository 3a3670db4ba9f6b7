// Launches a kernel and checks nothing, so that only the harness can notice what MODE does to it.
#include <cstdio>

enum { good, good_too, oversized, fault, spin, forwards, backwards };

__global__ void work(volatile int *data)
{
    if (MODE == fault)
        data[1L << 40] = 1;
    while (MODE == spin && data[0] == 0) {
    }
    if (MODE == forwards || MODE == backwards)
        printf("thread %d\n", MODE == forwards ? threadIdx.x : blockDim.x - 1 - threadIdx.x);
    data[1] = MODE;
}

int main()
{
#ifdef PROBE
    void *everything = nullptr;
    cudaMalloc(&everything, 1UL << 50);
    cudaGetLastError();
#endif
    int *data = nullptr;
    cudaMalloc(&data, 2 * sizeof *data);
    cudaMemset(data, 0, 2 * sizeof *data);
    work<<<1, MODE == oversized ? 4096 : 4>>>(data);
    cudaDeviceSynchronize();
    puts("done");
}
