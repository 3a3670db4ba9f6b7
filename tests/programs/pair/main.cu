// With wave.cu, a program whose machine code changes with nearly every option.
#include <cstdio>

void launch_wave(float *data);

__global__ void hungry(float *data, int count)
{
    float kept[40];
    for (int i = 0; i < 40; i++)
        kept[i] = data[threadIdx.x + i * count];
    for (int round = 0; round < count; round++)
        for (int i = 0; i < 40; i++)
            kept[i] = kept[i] * kept[(i + 1) % 40] + 1;
    for (int i = 0; i < 40; i++)
        data[threadIdx.x + i * count] = kept[i];
}

int main(int count, char **)
{
    float *data = nullptr;
    cudaMalloc(&data, 1 << 20);
    for (int i = 0; i < count; i++)
        hungry<<<1, 32>>>(data, count);
    launch_wave(data);
    printf("%d\n", cudaDeviceSynchronize());
}
