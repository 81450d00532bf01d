// Grayscale: one brightness for each pixel of a colour picture.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Work out this thread's row and column. If that pixel exists, write its brightness.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t input = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(input);
    int height = wbImage_getHeight(input);
    wbImage_t output = wbImage_new(width, height, 1);
    wbLog(TRACE, "The picture is ", width, " wide and ", height, " high");

    wbTime_start(Copy, "Copying the picture to the GPU");
    //@@ Allocate both pictures on the device, and copy wbImage_getData(input) there.
    wbTime_stop(Copy, "Copying the picture to the GPU");

    wbTime_start(Compute, "Converting");
    //@@ Launch toGray on a two-dimensional grid that covers the picture.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Converting");

    wbTime_start(Copy, "Copying the result back");
    //@@ Copy the result into wbImage_getData(output).
    wbTime_stop(Copy, "Copying the result back");

    wbSolution(args, output);

    //@@ Free the device memory.
    wbImage_delete(input);
    wbImage_delete(output);
    return 0;
}
