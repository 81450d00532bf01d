// Reads a layer and a batch of images, and calls your two functions. wb always uses its own copy.
#include "layer.h"

#include <cuda_runtime_api.h>
#include <wb.h>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

static float *upload(const char *file) {
    int count;
    float *host = (float *)wbImport(file, &count), *device;
    check(cudaMalloc((void **)&device, count * sizeof(float)));
    check(cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice));
    free(host);
    return device;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int numbers;
    int *shape = (int *)wbImport(wbArg_getInputFile(args, 0), &numbers, "Integer");
    Layer layer = {shape[0], shape[1], shape[2], shape[3], shape[4], shape[5]};
    float *input = upload(wbArg_getInputFile(args, 1));
    float *weights = upload(wbArg_getInputFile(args, 2));
    float *biases = upload(wbArg_getInputFile(args, 3));

    int mapCount = layer.images * layer.filters;
    int height = layer.height - layer.side + 1, width = layer.width - layer.side + 1;
    int length = mapCount * (height / 2) * (width / 2);
    float *maps, *pooled, *answer = malloc(length * sizeof(float));
    check(cudaMalloc((void **)&maps, (size_t)mapCount * height * width * sizeof(float)));
    check(cudaMalloc((void **)&pooled, length * sizeof(float)));

    wbTime_start(Compute, "The layer");
    convolve(layer, input, weights, biases, maps);
    check(cudaGetLastError());
    pool(maps, mapCount, height, width, pooled);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "The layer");

    check(cudaMemcpy(answer, pooled, length * sizeof(float), cudaMemcpyDeviceToHost));
    wbSolution(args, answer, length);

    check(cudaFree(input));
    check(cudaFree(weights));
    check(cudaFree(biases));
    check(cudaFree(maps));
    check(cudaFree(pooled));
    free(answer);
    free(shape);
    return 0;
}
