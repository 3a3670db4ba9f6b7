// The correct twin of stop_flag.cu: the flag is volatile, so every thread sees it and leaves early.
#include "stop_flag.cuh"

__global__ void findKey(unsigned *key, unsigned tries)
{
    __shared__ volatile bool found;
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
