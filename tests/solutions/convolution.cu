// Convolution: a 5 x 5 mask slides over each channel of a colour picture.
#include <wb.h>

#define MASK_WIDTH 5
#define RADIUS (MASK_WIDTH / 2)
#define TILE 16
#define HALO_TILE (TILE + 2 * RADIUS)

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void convolve(const float *input, const float *__restrict__ mask, float *output,
                         int width, int height, int channels) {
    __shared__ float tile[HALO_TILE][HALO_TILE];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, channel = blockIdx.z;

    for (int i = threadIdx.y * TILE + threadIdx.x; i < HALO_TILE * HALO_TILE; i += TILE * TILE) {
        int y = top - RADIUS + i / HALO_TILE, x = left - RADIUS + i % HALO_TILE;
        bool inside = y >= 0 && y < height && x >= 0 && x < width;
        tile[i / HALO_TILE][i % HALO_TILE] =
            inside ? input[(y * width + x) * channels + channel] : 0;
    }
    __syncthreads();

    int row = top + threadIdx.y, column = left + threadIdx.x;
    if (row >= height || column >= width)
        return;
    float sum = 0;
    for (int y = 0; y < MASK_WIDTH; y++)
        for (int x = 0; x < MASK_WIDTH; x++)
            sum += mask[y * MASK_WIDTH + x] * tile[threadIdx.y + y][threadIdx.x + x];
    output[(row * width + column) * channels + channel] = fminf(fmaxf(sum, 0), 1);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t input = wbImport(wbArg_getInputFile(args, 0));
    int maskRows, maskColumns;
    float *hostMask = (float *)wbImport(wbArg_getInputFile(args, 1), &maskRows, &maskColumns);
    assert(maskRows == MASK_WIDTH && maskColumns == MASK_WIDTH);
    int width = wbImage_getWidth(input);
    int height = wbImage_getHeight(input);
    int channels = wbImage_getChannels(input);
    wbImage_t output = wbImage_new(width, height, channels);
    wbLog(TRACE, "The picture is ", width, " wide and ", height, " high");

    size_t bytes = sizeof(float) * width * height * channels;
    size_t maskBytes = sizeof(float) * MASK_WIDTH * MASK_WIDTH;
    float *deviceInput, *deviceMask, *deviceOutput;
    check(cudaMalloc(&deviceInput, bytes));
    check(cudaMalloc(&deviceMask, maskBytes));
    check(cudaMalloc(&deviceOutput, bytes));
    check(cudaMemcpy(deviceInput, wbImage_getData(input), bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpy(deviceMask, hostMask, maskBytes, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Convolving");
    dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE, channels);
    convolve<<<grid, dim3(TILE, TILE)>>>(deviceInput, deviceMask, deviceOutput, width, height,
                                         channels);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Convolving");

    check(cudaMemcpy(wbImage_getData(output), deviceOutput, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, output);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceMask));
    check(cudaFree(deviceOutput));
    free(hostMask);
    wbImage_delete(input);
    wbImage_delete(output);
    return 0;
}
