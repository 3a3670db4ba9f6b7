// One bug for each kind of evidence that needs a GPU; MODE chooses it. A comment marks each line that is to be blamed.
#include <cstdio>
#include <unistd.h>

enum { good, stray, unset, host_stuck };

__global__ void work(int *out, const int *in)
{
    if (MODE == stray) out[1LL << 40] = 1; // stray
    *out = MODE == unset ? (in[threadIdx.x] | 1) : 2; // unset
}

int main()
{
    int *out, *in, result = 0;
    cudaMalloc(&out, sizeof result);
    cudaMalloc(&in, sizeof result);
    work<<<1, 1>>>(out, in);
    cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
    while (MODE == host_stuck) pause();
    return result != 2;
}
