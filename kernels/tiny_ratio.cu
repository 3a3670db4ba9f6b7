// Wrong under -use_fast_math. Both products are subnormal floats, which its -ftz=true flushes to zero, so the ratio is
// 0/0. The twin is tiny_ratio_fixed.cu.
#include "tiny_ratio.cuh"

__global__ void likelihoodRatio(float *out, double p, double q)
{
    float first = p, second = q;
    *out = (first * second) / (second * second);
}

int main() { return divide(likelihoodRatio); }
