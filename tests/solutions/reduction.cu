// Reduction: the sum of a list. Each block adds up a section, and the host adds the sections.
#include <wb.h>

#define BLOCK_SIZE 256
#define SECTION (2 * BLOCK_SIZE)

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void sumSections(const float *input, float *sectionSums, int length) {
    __shared__ float partial[BLOCK_SIZE];
    int t = threadIdx.x;
    int first = blockIdx.x * SECTION + t, second = first + BLOCK_SIZE;
    partial[t] = (first < length ? input[first] : 0) + (second < length ? input[second] : 0);

    for (int stride = BLOCK_SIZE / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride)
            partial[t] += partial[t + stride];
    }
    if (t == 0)
        sectionSums[blockIdx.x] = partial[0];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *hostInput = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    int sections = (length + SECTION - 1) / SECTION;
    float *hostSums = (float *)malloc(sections * sizeof(float));
    wbLog(TRACE, "Length: ", length, ", sections: ", sections);

    float *deviceInput, *deviceSums;
    check(cudaMalloc(&deviceInput, length * sizeof(float)));
    check(cudaMalloc(&deviceSums, sections * sizeof(float)));
    check(cudaMemcpy(deviceInput, hostInput, length * sizeof(float), cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Summing the sections");
    sumSections<<<sections, BLOCK_SIZE>>>(deviceInput, deviceSums, length);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Summing the sections");

    check(cudaMemcpy(hostSums, deviceSums, sections * sizeof(float), cudaMemcpyDeviceToHost));
    float total = 0;
    for (int i = 0; i < sections; i++)
        total += hostSums[i];
    wbSolution(args, &total, 1);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceSums));
    free(hostInput);
    free(hostSums);
    return 0;
}
