// Ways to convolve a picture with a 5 x 5 mask, and a stencil in three dimensions.

__constant__ float constant_mask[25];

__device__ inline void convolve(float *to, const float *from, const float *mask, int n) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int i = -2; i <= 2; i++)
        for (int j = -2; j <= 2; j++)
            if (y + i >= 0 && y + i < n && x + j >= 0 && x + j < n)
                sum += from[(y + i) * n + x + j] * mask[(i + 2) * 5 + j + 2];
    to[y * n + x] = sum;
}

__global__ void convolve_plain(float *to, const float *from, const float *mask, int n) {
    convolve(to, from, mask, n);
}

__global__ void convolve_with_constants(float *to, const float *from, int n) {
    convolve(to, from, constant_mask, n);
}

__global__ void convolve_tiled(float *to, const float *from, int n) {
    __shared__ float tile[20][20];
    const int left = blockIdx.x * 16, top = blockIdx.y * 16;
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 400; i += 256) {
        const int x = left + i % 20 - 2, y = top + i / 20 - 2;
        tile[i / 20][i % 20] = y >= 0 && y < n && x >= 0 && x < n ? from[y * n + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 5; j++)
            sum += tile[threadIdx.y + i][threadIdx.x + j] * constant_mask[i * 5 + j];
    to[(top + threadIdx.y) * n + left + threadIdx.x] = sum;
}

__global__ void stencil(float *to, const float *from, int n) {
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z;
    if (min(x, min(y, z)) == 0 || max(x, max(y, z)) == n - 1)
        return;
    const float *at = from + (z * n + y) * n + x;
    to[at - from] = at[-1] + at[1] + at[-n] + at[n] + at[-n * n] + at[n * n] - 6 * at[0];
}

inline void convolve_jobs() {
    const int n = 2048, side = 192;
    Array<float> from(side * side * side, fraction), to(side * side * side), mask(25, fraction);
    check(cudaMemcpyToSymbol(constant_mask, mask, sizeof constant_mask, 0, cudaMemcpyDefault));
    const dim3 block(16, 16), grid(n / 16, n / 16);
    RUN("convolve", convolve_plain, grid, block, to, from, mask, n);
    RUN("convolve", convolve_with_constants, grid, block, to, from, n);
    RUN("convolve", convolve_tiled, grid, block, to, from, n);
    RUN("stencil", stencil, dim3(side / 32, side / 8, side), dim3(32, 8), to, from, side);
}
