// Histogram equalisation: spreads a dull picture's levels over the whole range.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define CHANNELS 3
#define LEVELS 256
#define BLOCK_SIZE 256

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// The level, 0 to 255, of a value from 0 to 1.
__device__ int levelOf(float value) {
    return (int)(255 * value + 0.5f);
}

__global__ void countGrayLevels(const float *picture, unsigned *histogram, int pixels) {
    //@@ Work out each pixel's gray level, and count it.
}

// Runs as one block. newValues[level] is what a value at that level becomes, from 0 to 1.
__global__ void makeTable(const unsigned *histogram, float *newValues, int pixels) {
    //@@ Scan the histogram, and turn each running count into a new value.
}

__global__ void applyTable(float *picture, const float *newValues, int values) {
    //@@ Replace each red, green and blue value by its entry in the table.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t image = wbImport(wbArg_getInputFile(args, 0));
    int pixels = wbImage_getWidth(image) * wbImage_getHeight(image);
    int values = CHANNELS * pixels;
    wbLog(TRACE, "The picture has ", pixels, " pixels");

    size_t bytes = values * sizeof(float);
    float *devicePicture, *deviceTable;
    unsigned *deviceHistogram;
    check(cudaMalloc(&devicePicture, bytes));
    check(cudaMalloc(&deviceTable, LEVELS * sizeof(float)));
    check(cudaMalloc(&deviceHistogram, LEVELS * sizeof(unsigned)));
    check(cudaMemcpy(devicePicture, wbImage_getData(image), bytes, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Equalising");
    //@@ Clear the histogram, and launch the three kernels in turn.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Equalising");

    check(cudaMemcpy(wbImage_getData(image), devicePicture, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, image);

    check(cudaFree(devicePicture));
    check(cudaFree(deviceTable));
    check(cudaFree(deviceHistogram));
    wbImage_delete(image);
    return 0;
}
