// The correct twin of tiny_ratio.cu: the products stay in double, which fast math leaves alone.
#include "tiny_ratio.cuh"

__global__ void likelihoodRatio(float *out, double p, double q) { *out = (p * q) / (q * q); }

int main() { return divide(likelihoodRatio); }
