// Grayscale: one brightness for each pixel of a colour picture.
#include <wb.h>

#define CHANNELS 3
#define BLOCK_WIDTH 16

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void toGray(const float *colour, float *gray, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < height && column < width) {
        int pixel = row * width + column;
        const float *rgb = colour + CHANNELS * pixel;
        gray[pixel] = 0.21f * rgb[0] + 0.71f * rgb[1] + 0.07f * rgb[2];
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t input = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(input);
    int height = wbImage_getHeight(input);
    wbImage_t output = wbImage_new(width, height, 1);
    wbLog(TRACE, "The picture is ", width, " wide and ", height, " high");

    wbTime_start(Copy, "Copying the picture to the GPU");
    size_t grayBytes = sizeof(float) * width * height;
    float *deviceColour, *deviceGray;
    check(cudaMalloc(&deviceColour, CHANNELS * grayBytes));
    check(cudaMalloc(&deviceGray, grayBytes));
    check(cudaMemcpy(deviceColour, wbImage_getData(input), CHANNELS * grayBytes,
                     cudaMemcpyHostToDevice));
    wbTime_stop(Copy, "Copying the picture to the GPU");

    wbTime_start(Compute, "Converting");
    dim3 block(BLOCK_WIDTH, BLOCK_WIDTH);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    toGray<<<grid, block>>>(deviceColour, deviceGray, width, height);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Converting");

    wbTime_start(Copy, "Copying the result back");
    check(cudaMemcpy(wbImage_getData(output), deviceGray, grayBytes, cudaMemcpyDeviceToHost));
    wbTime_stop(Copy, "Copying the result back");

    wbSolution(args, output);

    check(cudaFree(deviceColour));
    check(cudaFree(deviceGray));
    wbImage_delete(input);
    wbImage_delete(output);
    return 0;
}
