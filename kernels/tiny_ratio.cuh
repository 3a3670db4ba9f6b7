// What tiny_ratio.cu and its twin have in common: the operands, and the check that their ratio is 3.
#pragma once
#include "check.cuh"

inline int divide(void (*kernel)(float *, double, double))
{
    float *out, ratio = 0;
    CHECK(cudaMalloc(&out, sizeof ratio));
    kernel<<<1, 1>>>(out, 3e-20, 1e-20);
    CHECK(cudaMemcpy(&ratio, out, sizeof ratio, cudaMemcpyDeviceToHost));
    printf("ratio %.3f\n", ratio);
    return !(ratio > 2.99f && ratio < 3.01f);
}
