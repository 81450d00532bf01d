__global__ void reverse_kernel(int *values, bool waits) {
    __shared__ int copy[64];
    copy[threadIdx.x] = values[threadIdx.x];
    if (waits)
        __syncthreads();
    values[threadIdx.x] = copy[63 - threadIdx.x]; // planted: may not have waited
}

extern "C" void reverse(int *values, int waits) {
    const size_t bytes = 64 * sizeof(int);
    int *device = nullptr;
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, values, bytes, cudaMemcpyHostToDevice);
    reverse_kernel<<<1, 64>>>(device, waits != 0);
    cudaMemcpy(values, device, bytes, cudaMemcpyDeviceToHost);
    cudaFree(device);
}
