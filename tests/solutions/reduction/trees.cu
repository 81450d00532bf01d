// The trees of the textbooks.
// variant: shuffles-and-an-atomic-for-each-warp
// variant: coarsened-in-two-launches
// variant: one-block
// variant: smallest-blocks
// variant: neighbours-in-global-memory
// variant: launch-for-each-round
#include <wb.h>

static bool chosen(const char *variant) {
    return strcmp(getenv("WB_VARIANT"), variant) == 0;
}

static float *upload(const float *host, int count) {
    float *device;
    cudaMalloc(&device, count * sizeof(float));
    cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice);
    return device;
}

static void download(float *host, const float *device, int count) {
    cudaMemcpy(host, device, count * sizeof(float), cudaMemcpyDeviceToHost);
}

enum { THREADS = 256 };

__device__ float sumOwnValues(const float *values, int length) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x)
        sum += values[i];
    return sum;
}

__global__ void byWarps(const float *values, float *total, int length) {
    float sum = sumOwnValues(values, length);
    for (int stride = 16; stride > 0; stride /= 2)
        sum += __shfl_down_sync(~0U, sum, stride);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

__global__ void byBlocks(const float *values, float *sums, int length) {
    __shared__ float partial[THREADS];
    partial[threadIdx.x] = sumOwnValues(values, length);
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}

__global__ void inPlace(float *values, float *sums, int length) {
    int i = 2 * (blockIdx.x * THREADS + threadIdx.x);
    for (int stride = 1; stride <= THREADS; stride *= 2) {
        if (threadIdx.x % stride == 0 && i + stride < length)
            values[i] += values[i + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = values[i];
}

__global__ void fold(float *values, int half, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i + half < length)
        values[i] += values[i + half];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *host = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *values = upload(host, length);
    float *sums, *spare;
    cudaMalloc(&sums, length * sizeof(float));
    cudaMalloc(&spare, 8 * sizeof(float));
    cudaMemset(sums, 0, sizeof(float));
    int left = 1; // for the host to add
    if (chosen("shuffles-and-an-atomic-for-each-warp")) {
        byWarps<<<128, THREADS>>>(values, sums, length);
    } else if (chosen("coarsened-in-two-launches")) {
        byBlocks<<<8, THREADS>>>(values, spare, length);
        byBlocks<<<1, 32>>>(spare, sums, 8);
    } else if (chosen("one-block")) {
        byBlocks<<<1, THREADS>>>(values, sums, length);
    } else if (chosen("smallest-blocks")) {
        left = (length + 31) / 32;
        byBlocks<<<left, 32>>>(values, sums, length);
    } else if (chosen("neighbours-in-global-memory")) {
        left = (length + 2 * THREADS - 1) / (2 * THREADS);
        inPlace<<<left, THREADS>>>(values, sums, length);
    } else {
        for (int half; length > 1; length = half) {
            half = (length + 1) / 2;
            fold<<<(half + THREADS - 1) / THREADS, THREADS>>>(values, half, length);
        }
        sums = values;
    }
    float total = 0;
    download(host, sums, left);
    for (int i = 0; i < left; i++)
        total += host[i];
    wbSolution(args, &total, 1);
}
