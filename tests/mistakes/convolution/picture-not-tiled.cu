// Every pixel comes straight from global memory.
//
// variant: no-shared-memory
// expect: rule-unmet
// unmet: Tiles pass through shared memory
// score: 45
//
// variant: mask-in-shared-memory
// expect: rule-unmet
// unmet: Tiles pass through shared memory
//
// variant: one-thread
// expect: rule-unmet
// unmet: Kernels do the work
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

enum { TILE = 8 };

__device__ float pixel(const float *input, int y, int x, int channel, int width, int height) {
    return y >= 0 && y < height && x >= 0 && x < width ? input[(y * width + x) * 3 + channel] : 0;
}

__device__ void convolveAt(const float *input, const float *mask, float *output, int row,
                           int column, int channel, int width, int height) {
    float sum = 0;
    for (int i = 0; i < 25; i++)
        sum += mask[i] * pixel(input, row + i / 5 - 2, column + i % 5 - 2, channel, width, height);
    output[(row * width + column) * 3 + channel] = __saturatef(sum);
}

__global__ void plain(const float *input, const float *mask, float *output, int width, int height) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    if (row < height && column < width)
        convolveAt(input, mask, output, row, column, blockIdx.z, width, height);
}

__global__ void sharedMask(const float *input, const float *mask, float *output, int width,
                           int height) {
    __shared__ float weights[25];
    if (threadIdx.x < 5 && threadIdx.y < 5)
        weights[threadIdx.y * 5 + threadIdx.x] = mask[threadIdx.y * 5 + threadIdx.x];
    __syncthreads();
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    if (row < height && column < width)
        convolveAt(input, weights, output, row, column, blockIdx.z, width, height);
}

__global__ void oneThread(const float *input, const float *mask, float *output, int width,
                          int height) {
    for (int i = 0; threadIdx.x == 0 && i < width * height * 3; i++)
        convolveAt(input, mask, output, i / 3 / width, i / 3 % width, i % 3, width, height);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t image = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(image), height = wbImage_getHeight(image);
    int depth = wbImage_getChannels(image), count = width * height * depth;
    float *input = upload(wbImage_getData(image), count), *output;
    cudaMalloc(&output, count * sizeof(float));
    cudaMemset(output, 0, count * sizeof(float));
    int maskRows, maskColumns;
    float *hostMask = (float *)wbImport(wbArg_getInputFile(args, 1), &maskRows, &maskColumns);
    float *mask = upload(hostMask, 25);
    dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE, 3);
    if (chosen("one-thread"))
        oneThread<<<1, 32>>>(input, mask, output, width, height);
    else if (chosen("no-shared-memory"))
        plain<<<grid, dim3(TILE, TILE)>>>(input, mask, output, width, height);
    else
        sharedMask<<<grid, dim3(TILE, TILE)>>>(input, mask, output, width, height);
    download(wbImage_getData(image), output, count);
    wbSolution(args, image);
}
