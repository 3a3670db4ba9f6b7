// A small program of the usual sort: iostream, a vector and one kernel.
#include <iostream>
#include <vector>

__global__ void smooth(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 1 || i >= n - 1) return;
    float sum = 0;
    for (int k = 1; k <= 8; k++) sum += sqrtf(in[i - 1] + k) / (in[i + 1] + k) + sinf(in[i] * k);
    out[i] = sum;
}

int main()
{
    const int N = 4096;
    std::vector<float> values(N, 1.5f);
    float *in, *out;
    cudaMalloc(&in, N * sizeof(float));
    cudaMalloc(&out, N * sizeof(float));
    cudaMemcpy(in, values.data(), N * sizeof(float), cudaMemcpyHostToDevice);
    smooth<<<N / 256, 256>>>(in, out, N);
    cudaMemcpy(values.data(), out, N * sizeof(float), cudaMemcpyDeviceToHost);
    std::cout << "middle " << values[N / 2] << std::endl;
}
