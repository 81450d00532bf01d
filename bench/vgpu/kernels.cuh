// The benchmark's kernels, written once for CUDA and for OpenCL.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ADD atomic_add
#define TX ((int)get_local_id(0))
#define TY ((int)get_local_id(1))
#define BX ((int)get_group_id(0))
#define BY ((int)get_group_id(1))
#define THREADS ((int)get_global_size(0))
#else
#include <mma.h>
#define KERNEL __global__ void
#define GLOBAL
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define ADD atomicAdd
#define TX int(threadIdx.x)
#define TY int(threadIdx.y)
#define BX int(blockIdx.x)
#define BY int(blockIdx.y)
#define THREADS int(gridDim.x * blockDim.x)
#endif

KERNEL matmul(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    SHARED float left[16][16], right[16][16];
    int row = BY * 16 + TY, column = BX * 16 + TX;
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        left[TY][TX] = row < n && t + TX < n ? a[row * n + t + TX] : 0;
        right[TY][TX] = t + TY < n && column < n ? b[(t + TY) * n + column] : 0;
        BARRIER();
        for (int k = 0; k < 16; k++)
            sum += left[TY][k] * right[k][TX];
        BARRIER();
    }
    if (row < n && column < n)
        out[row * n + column] = sum;
}

KERNEL untiled_matmul(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    int row = BY * 16 + TY, column = BX * 16 + TX;
    if (row >= n || column >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    out[row * n + column] = sum;
}

// A warp makes a tile of 16 x 16 from halves. OpenCL has no tensor cores, so there each of the 32
// threads sums eight neighbours of that tile.
KERNEL tensor_matmul(GLOBAL float *out, GLOBAL const half *a, GLOBAL const half *b, int n) {
    int row = BY * 16, column = BX * 16;
#ifdef __OPENCL_VERSION__
    row += TX / 2, column += TX % 2 * 8;
    float8 sums = 0;
    for (int k = 0; k < n; k++)
        sums += vload_half(row * n + k, a) * vload_half8(0, b + k * n + column);
    vstore8(sums, 0, out + row * n + column);
#else
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, a + row * n + k, n);
        load_matrix_sync(right, b + k * n + column, n);
        mma_sync(sums, left, right, sums);
    }
    store_matrix_sync(out + row * n + column, sums, n, mem_row_major);
#endif
}

KERNEL vector_add(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    int i = BX * 256 + TX;
    if (i < n)
        out[i] = a[i] + b[i];
}

KERNEL convolution(GLOBAL float *out, GLOBAL const float *a, GLOBAL const float *b, int n) {
    int row = BY * 16 + TY, column = BX * 16 + TX;
    if (row >= n || column >= n)
        return;
    float sum = 0;
    for (int y = row - 2; y <= row + 2; y++)
        for (int x = column - 2; x <= column + 2; x++)
            if (y >= 0 && y < n && x >= 0 && x < n)
                sum += a[y * n + x] * b[(y - row + 2) * 5 + x - column + 2];
    out[row * n + column] = sum;
}

KERNEL histogram(GLOBAL int *out, GLOBAL const int *a, int n) {
    SHARED int counts[256];
    counts[TX] = 0;
    BARRIER();
    for (int i = BX * 256 + TX; i < n; i += THREADS)
        ADD(&counts[a[i]], 1);
    BARRIER();
    ADD(&out[TX], counts[TX]);
}

// Each block's 256 values on their own.
KERNEL scan(GLOBAL float *out, GLOBAL const float *a, int n) {
    SHARED float sums[256];
    sums[TX] = a[BX * 256 + TX];
    for (int stride = 1; stride < 256; stride *= 2) {
        BARRIER();
        float before = TX >= stride ? sums[TX - stride] : 0;
        BARRIER();
        sums[TX] += before;
    }
    out[BX * 256 + TX] = sums[TX];
}

// Compressed sparse rows, a thread for each.
KERNEL spmv(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *columns,
            GLOBAL const float *values, GLOBAL const float *x, int n) {
    int row = BX * 256 + TX;
    if (row >= n)
        return;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    out[row] = sum;
}

// The fused steps are spelled out, so that every compiler rounds alike.
KERNEL mandelbrot(GLOBAL int *out, int n) {
    int row = BY * 16 + TY, column = BX * 16 + TX, steps = 0;
    if (row >= n || column >= n)
        return;
    float real = fma((float)column, 3.0F / n, -2.0F);
    float imaginary = fma((float)row, 3.0F / n, -1.5F);
    for (float x = 0, y = 0; steps < 256 && fma(x, x, y * y) <= 4; steps++) {
        float next = fma(x, x, fma(-y, y, real));
        y = fma(2 * x, y, imaginary);
        x = next;
    }
    out[row * n + column] = steps;
}
