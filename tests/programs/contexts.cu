// Launches a kernel on memory that was allocated after a reset of the device, and before another context came and went.
#include <cstdio>
#include <dlfcn.h>

#ifndef GAIN
#define GAIN 2
#endif

__global__ void scale(int *data) { data[threadIdx.x] = GAIN * threadIdx.x; }

int main()
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    int *data, last = 0;
    cudaMalloc(&data, 8 << 20);
    cudaDeviceReset();
    cudaMalloc(&data, 32 * sizeof(int));
    if (((int (*)(void **, unsigned, int))dlsym(driver, "cuCtxCreate_v2"))(&context, 0, 0) ||
        ((int (*)(void *))dlsym(driver, "cuCtxDestroy_v2"))(context))
        return 2;
    scale<<<1, 32>>>(data);
    cudaMemcpy(&last, data + 31, sizeof last, cudaMemcpyDeviceToHost);
    printf("the last is %d\n", last);
    return cudaGetLastError() != cudaSuccess;
}
