// 3D convolution: a 3 x 3 x 3 mask, kept in constant memory, slides through a volume.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define MASK_WIDTH 3
#define RADIUS (MASK_WIDTH / 2)
#define TILE 6
#define HALO_TILE (TILE + 2 * RADIUS)
#define HEADER 3 // the input and the answer both start with the sizes along z, y and x

//@@ Declare the mask in constant memory.

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void convolve(const float *input, float *output, int depth, int height, int width) {
    //@@ Load this block's tile and its halo into shared memory, with 0 outside the volume.
    //@@ Apply the mask at each cell of the tile that exists.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length, maskLength;
    float *hostInput = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *hostMask = (float *)wbImport(wbArg_getInputFile(args, 1), &maskLength);
    assert(maskLength == MASK_WIDTH * MASK_WIDTH * MASK_WIDTH);
    int depth = hostInput[0], height = hostInput[1], width = hostInput[2];
    float *hostOutput = (float *)malloc(length * sizeof(float));
    memcpy(hostOutput, hostInput, HEADER * sizeof(float));
    wbLog(TRACE, "The volume is ", depth, " deep, ", height, " high and ", width, " wide");

    size_t bytes = sizeof(float) * depth * height * width;
    float *deviceInput, *deviceOutput;
    check(cudaMalloc(&deviceInput, bytes));
    check(cudaMalloc(&deviceOutput, bytes));
    check(cudaMemcpy(deviceInput, hostInput + HEADER, bytes, cudaMemcpyHostToDevice));
    //@@ Copy hostMask into constant memory.

    wbTime_start(Compute, "Convolving");
    //@@ Launch convolve with one block for each tile.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Convolving");

    check(cudaMemcpy(hostOutput + HEADER, deviceOutput, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostOutput, length);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceOutput));
    free(hostInput);
    free(hostMask);
    free(hostOutput);
    return 0;
}
