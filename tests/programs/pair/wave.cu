// The second source of main.cu.
__global__ void wave(float *data)
{
    data[threadIdx.x] = expf(data[threadIdx.x]) / data[0];
}

void launch_wave(float *data)
{
    wave<<<1, 32>>>(data);
}
