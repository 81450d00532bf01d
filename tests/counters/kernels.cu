// Textbook kernels whose costs test_counters.py works out by formula.
#include <cstdio>
#include <mma.h>

constexpr int N = 64, TILE = 16;            // products of N x N matrices
constexpr int SIDE = 128, WIDTH = 32;       // transposes of SIDE x SIDE, in tiles of WIDTH x WIDTH
constexpr int LENGTH = 4096, THREADS = 256; // reductions

__global__ void naive_matmul(const float *a, const float *b, float *c, int n) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void tiled_matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void naive_transpose(const float *in, float *out) {
    int row = blockIdx.y * WIDTH + threadIdx.y, column = blockIdx.x * WIDTH + threadIdx.x;
    out[column * SIDE + row] = in[row * SIDE + column];
}

template <int Padding> __device__ void transpose_by_tile(const float *in, float *out) {
    __shared__ float tile[WIDTH][WIDTH + Padding];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * WIDTH, left = blockIdx.x * WIDTH;
    tile[y][x] = in[(top + y) * SIDE + left + x];
    __syncthreads();
    out[(left + y) * SIDE + top + x] = tile[x][y]; // reads a column
}

__global__ void tiled_transpose(const float *in, float *out) {
    transpose_by_tile<0>(in, out);
}

__global__ void padded_transpose(const float *in, float *out) {
    transpose_by_tile<1>(in, out);
}

__global__ void strided_reduction(const float *in, float *out) {
    __shared__ float sums[THREADS];
    sums[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
    __syncthreads();
    for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
        unsigned i = 2 * stride * threadIdx.x;
        if (i < blockDim.x)
            sums[i] += sums[i + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void sequential_reduction(const float *in, float *out) {
    __shared__ float sums[THREADS];
    sums[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride)
            sums[threadIdx.x] += sums[threadIdx.x + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = sums[0];
}

// One warp reads elements of one size with a stride, from global and from shared memory.
template <class T> __device__ void gather(const void *in, void *out, int stride, int offset) {
    __shared__ T staged[512];
    int i = threadIdx.x * stride + offset;
    staged[i + (stride == 0) * threadIdx.x] = static_cast<const T *>(in)[i];
    __syncthreads();
    static_cast<T *>(out)[threadIdx.x] = staged[(31 - threadIdx.x) * stride + offset];
}

#define GATHER(name, T)                                                                            \
    __global__ void name(const void *in, void *out, int stride, int offset) {                      \
        gather<T>(in, out, stride, offset);                                                        \
    }

GATHER(adjacent_bytes, char)
GATHER(one_float, float)
GATHER(shifted_floats, float)
GATHER(every_third_float, float)
GATHER(adjacent_doubles, double)
GATHER(every_other_double, double)
GATHER(adjacent_float4s, float4)
GATHER(every_other_float4, float4)

__constant__ float weights[4] = {1, 2, 3, 4};

__global__ void weighted_histogram(float *bins) {
    __shared__ float local_bins[4];
    if (threadIdx.x < 4)
        local_bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&local_bins[threadIdx.x % 4], weights[threadIdx.x % 4]);
    __syncthreads();
    if (threadIdx.x < 4)
        atomicAdd(&bins[threadIdx.x], local_bins[threadIdx.x]);
}

// One product of halves from a shared tile with rows of `pitch`, and one of bytes.
template <int pitch> __global__ void tensor_products(const float *in, float *out) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half tile[16 * pitch];
    for (int i = threadIdx.x; i < 16 * pitch / 2; i += 32)
        ((int *)tile)[i] = 0;
    __syncwarp();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sums;
    load_matrix_sync(a, tile, pitch);
    load_matrix_sync(b, tile, pitch);
    load_matrix_sync(sums, in, 16, mem_row_major);
    mma_sync(sums, a, b, sums);
    store_matrix_sync(out, sums, 16, mem_row_major);
    int c[2] = {};
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%2}, {%0,%1};"
                 : "+r"(c[0]), "+r"(c[1])
                 : "r"(threadIdx.x));
}

// Only 20 threads fetch, each from a sector of its own.
__global__ void fetch_column(cudaTextureObject_t texture, float *out) {
    if (threadIdx.x < 20)
        out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x * SIDE);
}

int main() {
    static float host[SIDE * SIDE];
    float *in, *out;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    dim3 tiles(N / TILE, N / TILE), squares(SIDE / WIDTH, SIDE / WIDTH);
    naive_matmul<<<tiles, dim3(TILE, TILE)>>>(in, in + N * N, out, N);
    tiled_matmul<<<tiles, dim3(TILE, TILE)>>>(in, in + N * N, out, N);
    naive_transpose<<<squares, dim3(WIDTH, WIDTH)>>>(in, out);
    tiled_transpose<<<squares, dim3(WIDTH, WIDTH)>>>(in, out);
    padded_transpose<<<squares, dim3(WIDTH, WIDTH)>>>(in, out);
    strided_reduction<<<LENGTH / THREADS, THREADS>>>(in, out);
    sequential_reduction<<<LENGTH / THREADS, THREADS>>>(in, out);
    adjacent_bytes<<<1, 32>>>(in, out, 1, 0);
    one_float<<<1, 32>>>(in, out, 0, 0);
    shifted_floats<<<1, 32>>>(in, out, 1, 1);
    every_third_float<<<1, 32>>>(in, out, 3, 0);
    adjacent_doubles<<<1, 32>>>(in, out, 1, 0);
    every_other_double<<<1, 32>>>(in, out, 2, 0);
    adjacent_float4s<<<1, 32>>>(in, out, 1, 0);
    every_other_float4<<<1, 32>>>(in, out, 2, 0);
    tensor_products<64><<<1, 32>>>(in, out);
    tensor_products<72><<<1, 32>>>(in, out);
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {in, cudaCreateChannelDesc<float>(), sizeof host};
    const cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    fetch_column<<<1, 32>>>(texture, out);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    weighted_histogram<<<3, 64>>>(out);
    weighted_histogram<<<1, 32, 0, stream>>>(out);
    cudaMemcpy(in, out, 100, cudaMemcpyDeviceToDevice);
    cudaError_t error = cudaMemcpy(host, out, 16, cudaMemcpyDeviceToHost);
    cudaStreamDestroy(stream);
    cudaFree(in);
    cudaFree(out);
    return error;
}
