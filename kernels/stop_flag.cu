// The right answer, many times slower in release than under -G. One warp finds the key and raises a shared flag;
// the others poll it through a plain load, which the optimiser reads once. The twin is stop_flag_fixed.cu.
#include "stop_flag.cuh"

__global__ void findKey(unsigned *key, unsigned tries)
{
    __shared__ bool found;
    if (threadIdx.x == 0) found = false;
    __syncthreads();
    for (unsigned attempt = 0; attempt < tries; attempt++) {
        if (found) break;
        if (fits(attempt)) {
            found = true;
            *key = attempt;
        }
    }
}

int main() { return search(findKey); }
