// Seven-point stencil: each inner cell of a volume is compared with its six neighbours.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define TILE 16
#define HALO_TILE (TILE + 2)

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// Cell (i, j, k) is at (i * width + j) * depth + k. The output starts as zeros.
__global__ void stencil(const float *input, float *output, int width, int height, int depth) {
    //@@ Give each thread one (j, k), and walk it along i. Keep the cells before and after
    //@@ in registers, and the current plane in shared memory.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t input = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(input);
    int height = wbImage_getHeight(input);
    int depth = wbImage_getChannels(input);
    wbImage_t output = wbImage_new(width, height, depth);
    wbLog(TRACE, "The volume is ", width, " wide, ", height, " high and ", depth, " deep");

    size_t bytes = sizeof(float) * width * height * depth;
    float *deviceInput, *deviceOutput;
    check(cudaMalloc(&deviceInput, bytes));
    check(cudaMalloc(&deviceOutput, bytes));
    check(cudaMemcpy(deviceInput, wbImage_getData(input), bytes, cudaMemcpyHostToDevice));
    check(cudaMemset(deviceOutput, 0, bytes));

    wbTime_start(Compute, "Applying the stencil");
    //@@ Launch stencil on a grid that covers one plane.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Applying the stencil");

    check(cudaMemcpy(wbImage_getData(output), deviceOutput, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, output);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceOutput));
    wbImage_delete(input);
    wbImage_delete(output);
    return 0;
}
