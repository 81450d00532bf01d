// Blur: each pixel of a gray picture becomes the mean of the pixels around it.
#include <wb.h>

#define RADIUS 5
#define BLOCK_WIDTH 16

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void blur(const float *sharp, float *blurred, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= height || column >= width)
        return;
    float sum = 0;
    int pixels = 0;
    for (int y = row - RADIUS; y <= row + RADIUS; y++) {
        for (int x = column - RADIUS; x <= column + RADIUS; x++) {
            if (y >= 0 && y < height && x >= 0 && x < width) {
                sum += sharp[y * width + x];
                pixels++;
            }
        }
    }
    blurred[row * width + column] = sum / pixels;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t input = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(input);
    int height = wbImage_getHeight(input);
    wbImage_t output = wbImage_new(width, height, 1);
    wbLog(TRACE, "The picture is ", width, " wide and ", height, " high");

    size_t bytes = sizeof(float) * width * height;
    float *deviceSharp, *deviceBlurred;
    check(cudaMalloc(&deviceSharp, bytes));
    check(cudaMalloc(&deviceBlurred, bytes));
    check(cudaMemcpy(deviceSharp, wbImage_getData(input), bytes, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Blurring");
    dim3 block(BLOCK_WIDTH, BLOCK_WIDTH);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    blur<<<grid, block>>>(deviceSharp, deviceBlurred, width, height);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Blurring");

    check(cudaMemcpy(wbImage_getData(output), deviceBlurred, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, output);

    check(cudaFree(deviceSharp));
    check(cudaFree(deviceBlurred));
    wbImage_delete(input);
    wbImage_delete(output);
    return 0;
}
