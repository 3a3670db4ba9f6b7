// Two kernels that need different resources, and a check of their answer.
#include <cstdio>

enum { THREADS = 64 };

__global__ void fill(int *data)
{
    data[threadIdx.x] = threadIdx.x;
}

__global__ void reverse(int *data)
{
    __shared__ int copy[THREADS];
    copy[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = copy[THREADS - 1 - threadIdx.x];
}

int main()
{
    int *data = nullptr;
    int first = 0;
    cudaMalloc(&data, THREADS * sizeof *data);
    fill<<<1, THREADS>>>(data);
    reverse<<<1, THREADS>>>(data);
    cudaMemcpy(&first, data, sizeof first, cudaMemcpyDeviceToHost);
    puts(first == THREADS - 1 ? "PASS" : "FAIL");
}
