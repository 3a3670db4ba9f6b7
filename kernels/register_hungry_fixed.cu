// The correct twin of register_hungry.cu: __launch_bounds__ tells the compiler the block size, so it spills instead.
#include "register_hungry.cuh"

__global__ void __launch_bounds__(THREADS) bounded(unsigned *out, int rounds)
{
    out[threadIdx.x] = scramble(threadIdx.x, rounds);
}

int main() { return launch(bounded); }
