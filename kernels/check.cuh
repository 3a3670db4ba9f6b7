// The error check that the bundled programs share.
#pragma once
#include <cstdio>
#include <cstdlib>

#define CHECK(call) checkCuda((call), __LINE__)

inline void checkCuda(cudaError_t error, int line)
{
    if (error == cudaSuccess) return;
    fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(error));
    exit(1);
}
