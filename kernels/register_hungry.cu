// A launch that fails in release, unchecked. A block of 1024 threads may use 64 registers a thread and the optimised
// kernel wants more. Under -G it fits, and under -maxrregcount it fits and spills. The twin is register_hungry_fixed.cu.
#include "register_hungry.cuh"

__global__ void hungry(unsigned *out, int rounds) { out[threadIdx.x] = scramble(threadIdx.x, rounds); }

int main() { return launch(hungry); }
