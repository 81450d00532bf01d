// The Mandelbrot set, by squares: fill one whose border is all alike, and divide the others.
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
    int row = top + threadIdx.y, column = left + threadIdx.x;
    if (row < view.rows && column < view.columns)
        picture[row * view.columns + column] = dwell(view, row, column);
}

// A block for each square of `side` pixels. The grid's first square starts at (top, left).
__global__ void examineSquares(View view, float *picture, int top, int left, int side) {
    top += blockIdx.y * side;
    left += blockIdx.x * side;
    int height = min(side, view.rows - top), width = min(side, view.columns - left);
    if (height <= 0 || width <= 0)
        return;

    __shared__ int corner;
    if (threadIdx.x == 0)
        corner = dwell(view, top, left);
    __syncthreads();
    bool isAlike = true;
    for (int i = threadIdx.x; i < 2 * (width + height); i += BLOCK_SIZE) {
        // Even threads take the top or the left, and odd ones the side opposite.
        int along = i / 2, isFar = i % 2;
        int row = along < width ? isFar * (height - 1) : along - width;
        int column = along < width ? along : isFar * (width - 1);
        isAlike = isAlike && dwell(view, top + row, left + column) == corner;
    }
    if (__syncthreads_and(isAlike)) {
        for (int i = threadIdx.x; i < height * width; i += BLOCK_SIZE)
            picture[(top + i / width) * view.columns + left + i % width] = corner;
    } else if (threadIdx.x == 0) {
        if (side > LAST_SIDE)
            examineSquares<<<dim3(PARTS, PARTS), BLOCK_SIZE>>>(view, picture, top, left,
                                                               side / PARTS);
        else
            computePixels<<<1, dim3(side, side)>>>(view, picture, top, left);
    }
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
    dim3 grid((view.columns + FIRST_SIDE - 1) / FIRST_SIDE,
              (view.rows + FIRST_SIDE - 1) / FIRST_SIDE);
    examineSquares<<<grid, BLOCK_SIZE>>>(view, picture, 0, 0, FIRST_SIDE);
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
