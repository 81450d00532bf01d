// Blur: each pixel of a gray picture becomes the mean of the pixels around it.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Add up the pixels within RADIUS rows and columns that lie inside the picture,
    //@@ and divide by how many there were.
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
    //@@ Launch blur with one thread for each pixel.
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
