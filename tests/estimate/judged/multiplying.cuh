// Ways to multiply square matrices, and a matrix by a vector.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

__global__ void multiply_naive(float *c, const float *a, const float *b, int n) {
    const int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void multiply_uncoalesced(float *c, const float *a, const float *b, int n) {
    const int row = blockIdx.x * 16 + threadIdx.x, column = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

template <typename T> __device__ void multiply_tiles(T *c, const T *a, const T *b, int n) {
    __shared__ T tile_a[16][16], tile_b[16][16];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    T sum = 0;
    for (int first = 0; first < n; first += 16) {
        tile_a[y][x] = a[row * n + first + x];
        tile_b[y][x] = b[(first + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void multiply_tiled(float *c, const float *a, const float *b, int n) {
    multiply_tiles(c, a, b, n);
}

__global__ void multiply_doubles(double *c, const double *a, const double *b, int n) {
    multiply_tiles(c, a, b, n);
}

// The next tiles arrive while these are used.
__global__ void multiply_pipelined(float *c, const float *a, const float *b, int n) {
    __shared__ float tile_a[2][16][16], tile_b[2][16][16];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    auto fetch = [&](int step) {
        __pipeline_memcpy_async(&tile_a[step % 2][y][x], &a[row * n + step * 16 + x], 4);
        __pipeline_memcpy_async(&tile_b[step % 2][y][x], &b[(step * 16 + y) * n + column], 4);
        __pipeline_commit();
    };
    float sum = 0;
    fetch(0);
    for (int step = 0; step < n / 16; step++) {
        __pipeline_wait_prior(0);
        __syncthreads();
        if (step + 1 < n / 16)
            fetch(step + 1);
        for (int k = 0; k < 16; k++)
            sum += tile_a[step % 2][y][k] * tile_b[step % 2][k][x];
    }
    c[row * n + column] = sum;
}

// A block makes 64 x 64 of the product, and a thread 4 x 4.
__global__ void multiply_in_registers(float *c, const float *a, const float *b, int n) {
    __shared__ float tile_a[64][16], tile_b[16][64];
    const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, left = blockIdx.x * 64;
    float sums[4][4] = {};
    for (int first = 0; first < n; first += 16) {
        for (int i = 0; i < 4; i++) {
            tile_a[y + 16 * i][x] = a[(top + y + 16 * i) * n + first + x];
            tile_b[y][x + 16 * i] = b[(first + y) * n + left + x + 16 * i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += tile_a[4 * y + i][k] * tile_b[k][4 * x + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(top + 4 * y + i) * n + left + 4 * x + j] = sums[i][j];
}

// A warp makes 16 x 16 of the product, straight from global memory.
__global__ void multiply_on_tensor_cores(float *c, const half *a, const half *b, int n) {
    using namespace nvcuda::wmma;
    const int column = (blockIdx.x * 4 + threadIdx.x / 32) * 16;
    const int row = (blockIdx.y * 2 + threadIdx.y) * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> part_a;
    fragment<matrix_b, 16, 16, 16, half, row_major> part_b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(part_a, a + row * n + k, n);
        load_matrix_sync(part_b, b + k * n + column, n);
        mma_sync(sum, part_a, part_b, sum);
    }
    store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
}

__global__ void vector_product_by_threads(float *y, const float *a, const float *x, int n) {
    const int row = thread_index();
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * x[k];
    y[row] = sum;
}

__global__ void vector_product_by_warps(float *y, const float *a, const float *x, int n) {
    const int row = thread_index() / 32, lane = threadIdx.x % 32;
    float sum = 0;
    for (int k = lane; k < n; k += 32)
        sum += a[row * n + k] * x[k];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (lane == 0)
        y[row] = sum;
}

inline void multiply_jobs() {
    const dim3 block(16, 16);
    const int small = 448, large = 704, halves = 768;
    Array<float> a(large * large, fraction), b(large * large, fraction), c(halves * halves);
    const dim3 small_grid(small / 16, small / 16);
    RUN("multiply_448", multiply_naive, small_grid, block, c, a, b, small);
    RUN("multiply_448", multiply_uncoalesced, small_grid, block, c, a, b, small);
    RUN("multiply_448", multiply_pipelined, small_grid, block, c, a, b, small);
    RUN("multiply_704", multiply_tiled, dim3(large / 16, large / 16), block, c, a, b, large);
    RUN("multiply_704", multiply_in_registers, dim3(large / 64, large / 64), block, c, a, b, large);
    Array<double> wide(small * small, fraction), wide_product(small * small);
    RUN("multiply_doubles", multiply_doubles, small_grid, block, wide_product, wide, wide, small);
    Array<half> half_a(halves * halves, fraction), half_b(halves * halves, fraction);
    RUN("multiply_halves", multiply_on_tensor_cores, dim3(halves / 64, halves / 32), dim3(128, 2),
        c, half_a, half_b, halves);

    const int rows = 8192, columns = 2560;
    Array<float> matrix(rows * columns, fraction), x(columns, fraction), y(rows);
    RUN("vector_product", vector_product_by_threads, rows / 128, 128, y, matrix, x, columns);
    RUN("vector_product", vector_product_by_warps, rows / 8, 256, y, matrix, x, columns);
}
