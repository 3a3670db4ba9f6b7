// Loops that the optimiser breaks, and loops that only look like them. The tests name lines of this file.
__global__ void plainWait(int *out)
{
    __shared__ int ready;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 32) atomicAdd(&ready, 1);
    while (ready == 0) {}
    *out = 1;
}

__global__ void volatileWait(volatile int *flag, int *out)
{
    while (*flag == 0) {}
    *out = 1;
}

__global__ void plainStop(const int *stop, unsigned *out, unsigned rounds)
{
    unsigned value = 1;
#pragma unroll 1
    for (unsigned i = 0; i < rounds; i++) {
        if (*stop) break;
        value = value * 5 + 1;
    }
    *out = value;
}

__global__ void boundInMemory(const unsigned *rounds, unsigned *out)
{
    unsigned value = 1;
#pragma unroll 1
    for (unsigned i = 0; i < *rounds; i++) value = value * 5 + 1;
    *out = value;
}

__device__ __noinline__ void beat(volatile int *out, int on)
{
    do *out = 1;
    while (on);
}

__global__ void callsBeat(int *out, int on) { beat(out, on); }

__global__ void lock(int *mutex, int *count)
{
    while (atomicCAS(mutex, 0, 1)) {}
    atomicAdd(count, 1);
}

__global__ void assemblyWait(int *flag, int *out)
{
    int seen;
    do asm volatile("ld.global.s32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
    while (!seen);
    *out = 1;
}

__global__ void pairs(float2 *out, const float4 *in)
{
    float4 quad = *in;
    *out = make_float2(quad.x + quad.y, quad.z + quad.w);
}

__device__ void waitFor(const int *flag)
{
    while (*flag == 0) {}
}

__global__ void waitInCallee(int *flag)
{
    waitFor(flag);
    flag[1] = 1;
}

__device__ void meetIf(int *count, bool wanted)
{
    if (wanted) {
        atomicAdd(count, 1);
        while (*(volatile int *)count < 4) {}
    }
}

__global__ void deadCode(int *count)
{
    meetIf(count, false);
    count[1] = 1;
}

__global__ void countDown(int *left, int *out)
{
    int value = 1;
#pragma unroll 1
    while (*left > 0) {
        value = value * 5 + 1;
        --*left;
    }
    *out = value;
}
