__global__ void scale_kernel(float *values, float factor) {
    values[blockIdx.x * blockDim.x + threadIdx.x] *= factor; // planted: no test against the count
}

void scale(float *values, int count, float factor) {
    scale_kernel<<<(count + 31) / 32, 32>>>(values, factor);
}
