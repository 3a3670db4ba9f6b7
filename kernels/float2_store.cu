// Four ways to store a float2. Old reports say that a volatile index splits the store in two; with CUDA 13.0 it does
// not, and neither does an index from a shared array. A volatile pointer does, and so does -G. storePlain is the twin.

__device__ __forceinline__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void storePlain(float2 *out)
{
    int i = globalIndex();
    out[i] = make_float2(i, -i);
}

__global__ void storeVolatileIndex(float2 *out)
{
    volatile int i = globalIndex();
    out[i] = make_float2(i, -i);
}

__global__ void storeSharedIndex(float2 *out)
{
    __shared__ int place[256];
    place[threadIdx.x] = globalIndex();
    __syncthreads();
    int i = place[threadIdx.x];
    out[i] = make_float2(i, -i);
}

__global__ void storeVolatilePointer(volatile float2 *out)
{
    int i = globalIndex();
    out[i].x = i;
    out[i].y = -i;
}
