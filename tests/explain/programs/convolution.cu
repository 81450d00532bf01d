// A right convolution, into which test_mistakes.py puts its mistakes.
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
    int tx = threadIdx.x, ty = threadIdx.y, c = blockIdx.z;
    for (int i = ty * TILE + tx; i < HALO_TILE * HALO_TILE; i += TILE * TILE) {
        int y = i / HALO_TILE, x = i % HALO_TILE;
        int r = blockIdx.y * TILE + y - RADIUS, q = blockIdx.x * TILE + x - RADIUS;
        tile[y][x] = (r >= 0 && r < height && q >= 0 && q < width)
                         ? input[(r * width + q) * channels + c]
                         : 0.f;
    }
    __syncthreads();
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    if (row < height && col < width) {
        float s = 0;
        for (int y = 0; y < 5; y++)
            for (int x = 0; x < 5; x++)
                s += mask[y * 5 + x] * tile[ty + y][tx + x];
        output[(row * width + col) * channels + c] = fminf(fmaxf(s, 0.f), 1.f);
    }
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
    convolve<<<dim3((width + TILE - 1) / TILE, (height + TILE - 1) / TILE, channels),
               dim3(TILE, TILE)>>>(deviceInput, deviceMask, deviceOutput, width, height, channels);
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
