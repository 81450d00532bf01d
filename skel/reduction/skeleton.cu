// Reduction: the sum of a list. Each block adds up a section, and the host adds the sections.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Load this block's section into shared memory, with 0 past the end of the list.
    //@@ Halve it again and again until one sum is left, and write that to sectionSums.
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
    //@@ Launch sumSections with one block for each section.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Summing the sections");

    check(cudaMemcpy(hostSums, deviceSums, sections * sizeof(float), cudaMemcpyDeviceToHost));
    float total = 0;
    //@@ Add hostSums up into total.
    wbSolution(args, &total, 1);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceSums));
    free(hostInput);
    free(hostSums);
    return 0;
}
