// Histogram equalisation: spreads a dull picture's levels over the whole range.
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
    __shared__ unsigned privateBins[LEVELS];
    for (int level = threadIdx.x; level < LEVELS; level += blockDim.x)
        privateBins[level] = 0;
    __syncthreads();

    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel < pixels) {
        const float *rgb = picture + CHANNELS * pixel;
        int gray = (21 * levelOf(rgb[0]) + 71 * levelOf(rgb[1]) + 7 * levelOf(rgb[2])) / 100;
        atomicAdd(&privateBins[gray], 1);
    }
    __syncthreads();

    for (int level = threadIdx.x; level < LEVELS; level += blockDim.x)
        if (privateBins[level] > 0)
            atomicAdd(&histogram[level], privateBins[level]);
}

// Runs as one block. newValues[level] is what a value at that level becomes, from 0 to 1.
__global__ void makeTable(const unsigned *histogram, float *newValues, int pixels) {
    __shared__ unsigned upTo[LEVELS];
    int level = threadIdx.x;
    upTo[level] = histogram[level];
    for (int stride = 1; stride < LEVELS; stride *= 2) {
        __syncthreads();
        unsigned earlier = level >= stride ? upTo[level - stride] : 0;
        __syncthreads(); // everyone has read before anyone writes
        upTo[level] += earlier;
    }
    __syncthreads();

    unsigned darkest = upTo[0];
    float share = (float)(upTo[level] - darkest) / max(pixels - darkest, 1);
    newValues[level] = floorf(255 * share) / 255;
}

__global__ void applyTable(float *picture, const float *newValues, int values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < values)
        picture[i] = newValues[levelOf(picture[i])];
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
    check(cudaMemset(deviceHistogram, 0, LEVELS * sizeof(unsigned)));
    int pixelBlocks = (pixels + BLOCK_SIZE - 1) / BLOCK_SIZE;
    countGrayLevels<<<pixelBlocks, BLOCK_SIZE>>>(devicePicture, deviceHistogram, pixels);
    makeTable<<<1, LEVELS>>>(deviceHistogram, deviceTable, pixels);
    applyTable<<<CHANNELS * pixelBlocks, BLOCK_SIZE>>>(devicePicture, deviceTable, values);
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
