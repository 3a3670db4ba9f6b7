// Loads that early GPUs could not coalesce, beside the unit-stride load. Today 16-bit loads and a[i / 2] waste nothing;
// a misaligned start touches one more sector a request, and stride 2 uses half of what it moves.

__device__ __forceinline__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void loadUnitStride(int *out, const int *in) { out[globalIndex()] = in[globalIndex()]; }

__global__ void loadShorts(int *out, const unsigned short *in) { out[globalIndex()] = in[globalIndex()]; }

__global__ void loadHalfIndex(int *out, const int *in) { out[globalIndex()] = in[globalIndex() / 2]; }

__global__ void loadStrideTwo(int *out, const int *in) { out[globalIndex()] = in[2 * globalIndex()]; }

__global__ void loadMisaligned(int *out, const int *in) { out[globalIndex()] = in[globalIndex() + 1]; }
