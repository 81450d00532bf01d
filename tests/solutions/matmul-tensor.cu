// Matrix product on tensor cores: half inputs, float sums, and two buffers of tiles.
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
    int row = threadIdx.x * PIECE / TILE, column = threadIdx.x * PIECE % TILE;
    __pipeline_memcpy_async(&tile[row][column], corner + row * pitch + column,
                            PIECE * sizeof(half));
}

// Every dimension is a multiple of TILE.
__global__ void multiply(const half *a, const half *b, float *c, int inner, int columns) {
    __shared__ __align__(32) half tilesA[2][TILE][TILE], tilesB[2][TILE][TILE];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, warp = threadIdx.x / 32;
    int row = warp / 2 * FRAGMENT, column = warp % 2 * FRAGMENT;
    wmma::fragment<wmma::matrix_a, FRAGMENT, FRAGMENT, FRAGMENT, half, wmma::row_major> ofA;
    wmma::fragment<wmma::matrix_b, FRAGMENT, FRAGMENT, FRAGMENT, half, wmma::row_major> ofB;
    wmma::fragment<wmma::accumulator, FRAGMENT, FRAGMENT, FRAGMENT, float> sums;
    wmma::fill_fragment(sums, 0);

    startCopy(tilesA[0], a + top * inner, inner);
    startCopy(tilesB[0], b + left, columns);
    __pipeline_commit();
    for (int next = TILE, now = 0; next <= inner; next += TILE, now = 1 - now) {
        if (next < inner) {
            startCopy(tilesA[1 - now], a + top * inner + next, inner);
            startCopy(tilesB[1 - now], b + next * columns + left, columns);
        }
        __pipeline_commit(); // even with no copies, so that the count below holds in the last step
        __pipeline_wait_prior(1);
        __syncthreads();
        for (int k = 0; k < TILE; k += FRAGMENT) {
            wmma::load_matrix_sync(ofA, &tilesA[now][row][k], TILE);
            wmma::load_matrix_sync(ofB, &tilesB[now][k][column], TILE);
            wmma::mma_sync(sums, ofA, ofB, sums);
        }
        __syncthreads(); // the next step's copies go into these tiles
    }
    wmma::store_matrix_sync(c + (top + row) * columns + left + column, sums, columns,
                            wmma::mem_row_major);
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
    dim3 grid(padded(columns) / TILE, padded(rows) / TILE);
    multiply<<<grid, BLOCK_SIZE>>>(a, b, c, padded(inner), padded(columns));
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
