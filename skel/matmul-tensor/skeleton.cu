// Matrix product on tensor cores: half inputs, float sums, and two buffers of tiles.
// README.md explains the task. Write your code at each //@@ mark.
#include <cuda_pipeline.h>
#include <mma.h>
#include <wb.h>

using namespace nvcuda;

#define FRAGMENT 16    // the side of what a warp multiplies
#define TILE 32        // and of what a block does
#define BLOCK_SIZE 128 // a warp for each of a tile's four fragments
#define PIECE 8        // halves in one asynchronous copy, of 16 bytes

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// Starts to copy the tile whose first element is `corner`, in a matrix with rows of `pitch` halves.
__device__ void startCopy(half tile[TILE][TILE], const half *corner, int pitch) {
    //@@ Each of the block's threads copies one piece, with __pipeline_memcpy_async.
}

// Every dimension is a multiple of TILE.
__global__ void multiply(const half *a, const half *b, float *c, int inner, int columns) {
    //@@ Declare two tiles of a and two of b in shared memory, with __align__(32).
    //@@ Start the first copies. Then, in each step, start the next, wait for the present ones, and
    //@@ multiply them.
    //@@ Store this warp's fragment of c.
}

static int padded(int side) {
    return (side + TILE - 1) / TILE * TILE;
}

// Reads a matrix, and puts it on the device as halves, with zeros up to whole tiles.
static half *upload(const char *file, int *rows, int *columns) {
    float *values = (float *)wbImport(file, rows, columns);
    size_t bytes = (size_t)padded(*rows) * padded(*columns) * sizeof(half);
    half *host = (half *)calloc(bytes, 1), *device;
    for (int row = 0; row < *rows; row++)
        for (int column = 0; column < *columns; column++)
            host[row * padded(*columns) + column] = __float2half(values[row * *columns + column]);
    check(cudaMalloc(&device, bytes));
    check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    free(host);
    free(values);
    return device;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, inner, columns;
    half *a = upload(wbArg_getInputFile(args, 0), &rows, &inner);
    half *b = upload(wbArg_getInputFile(args, 1), &inner, &columns);
    float *hostC = (float *)malloc((size_t)rows * columns * sizeof(float)), *c;
    check(cudaMalloc(&c, (size_t)padded(rows) * padded(columns) * sizeof(float)));

    wbTime_start(Compute, "Multiplying");
    //@@ Launch multiply on the padded sizes, with a block for each tile of c.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Multiplying");

    check(cudaMemcpy2D(hostC, columns * sizeof(float), c, padded(columns) * sizeof(float),
                       columns * sizeof(float), rows, cudaMemcpyDeviceToHost));
    wbSolution(args, hostC, rows, columns);

    check(cudaFree(a));
    check(cudaFree(b));
    check(cudaFree(c));
    free(hostC);
    return 0;
}
