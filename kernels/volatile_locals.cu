// An old trick: declaring locals volatile to lower the registers that a kernel uses. With CUDA 13.0 it hardly changes
// them, while -maxrregcount does, at the price of spills. Compare registers, spill_bytes and gpu_ms in kernels.csv.

template <typename Local> __device__ __forceinline__ void stir(unsigned *out, const unsigned *in, int rounds)
{
    const int TAPS = 40;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Local tap[TAPS];
#pragma unroll
    for (int t = 0; t < TAPS; t++) tap[t] = in[i] + t;
#pragma unroll 1
    for (int r = 0; r < rounds; r++) {
#pragma unroll
        for (int t = 0; t < TAPS; t++) tap[t] = tap[t] * 5u + tap[(t + 7) % TAPS];
    }
    unsigned sum = 0;
#pragma unroll
    for (int t = 0; t < TAPS; t++) sum ^= tap[t];
    out[i] = sum;
}

__global__ void stirPlain(unsigned *out, const unsigned *in, int rounds) { stir<unsigned>(out, in, rounds); }

__global__ void stirVolatile(unsigned *out, const unsigned *in, int rounds) { stir<volatile unsigned>(out, in, rounds); }
