// Stores of two-field structs. An 8-aligned struct takes one 64-bit store and an unaligned one takes two. Old reports
// say that mixing an int with a float splits the store unless a union or __int_as_float hides it; with CUDA 13.0 it
// does not, so those workarounds change nothing. loadOneField reads half of each struct that it touches.

struct __align__(8) TwoFloats { float a, b; };
struct __align__(8) Mixed { int a; float b; };
struct Unaligned { float a, b; };
union Packed { Mixed fields; float2 vector; };

__device__ __forceinline__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void storeTwoFloats(TwoFloats *out)
{
    int i = globalIndex();
    out[i] = TwoFloats{(float)i, 0.5f * i};
}

__global__ void storeMixed(Mixed *out)
{
    int i = globalIndex();
    out[i] = Mixed{i, 0.5f * i};
}

__global__ void storeUnion(float2 *out)
{
    int i = globalIndex();
    Packed packed;
    packed.fields = Mixed{i, 0.5f * i};
    out[i] = packed.vector;
}

__global__ void storeIntAsFloat(float2 *out, int n)
{
    for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) out[i] = make_float2(__int_as_float(i), 0.5f * i);
}

__global__ void storeUnaligned(Unaligned *out)
{
    int i = globalIndex();
    out[i] = Unaligned{(float)i, 0.5f * i};
}

__global__ void loadOneField(float *out, const TwoFloats *in)
{
    int i = globalIndex();
    TwoFloats pair = in[i];
    out[i] = pair.a;
}
