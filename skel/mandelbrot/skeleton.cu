// The Mandelbrot set, by squares: fill one whose border is all alike, and divide the others.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define BLOCK_SIZE 64
#define FIRST_SIDE 64 // of the squares that the host starts with
#define PARTS 4       // along each side, when a square is divided
#define LAST_SIDE 16  // a square this small is computed pixel by pixel

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

struct View {
    int rows, columns, limit;
    float left, top, step;
};

// How many steps a pixel takes to escape. Leave it as it is: another rounding gives other answers.
__host__ __device__ int dwell(View view, int row, int column) {
    float real = fmaf(column, view.step, view.left), imaginary = fmaf(row, view.step, view.top);
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < view.limit && fmaf(x, x, y * y) <= 4; steps++) {
        float nextX = fmaf(x, x, fmaf(-y, y, real));
        y = fmaf(x + x, y, imaginary);
        x = nextX;
    }
    return steps;
}

// A thread for each pixel of the square whose first pixel is (top, left).
__global__ void computePixels(View view, float *picture, int top, int left) {
    //@@ Store this thread's pixel, if it is in the picture.
}

// A block for each square of `side` pixels. The grid's first square starts at (top, left).
__global__ void examineSquares(View view, float *picture, int top, int left, int side) {
    //@@ Find this block's square, cut off at the picture's edges.
    //@@ Compute its border, and find out whether that is all alike.
    //@@ If so, fill the square. If not, let one thread launch the finer work.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int count;
    float *place = (float *)wbImport(wbArg_getInputFile(args, 0), &count);
    int *size = (int *)wbImport(wbArg_getInputFile(args, 1), &count, "Integer");
    View view = {size[0], size[1], size[2], place[0], place[1], place[2]};
    size_t bytes = (size_t)view.rows * view.columns * sizeof(float);
    float *hostPicture = (float *)malloc(bytes), *picture;
    check(cudaMalloc(&picture, bytes));
    // Launches that kernels make wait in a queue, which by default has room for 2,048.
    check(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 16384));

    wbTime_start(Compute, "Drawing");
    //@@ Launch examineSquares with a block for each square of FIRST_SIDE.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Drawing");

    check(cudaMemcpy(hostPicture, picture, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostPicture, view.rows, view.columns);

    check(cudaFree(picture));
    free(hostPicture);
    free(size);
    free(place);
    return 0;
}
