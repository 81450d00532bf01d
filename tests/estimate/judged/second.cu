// arch: 90
// A second set, whose times were first looked at when the model was finished.
#include <cuda_fp16.h>
#include <mma.h>

#include "harness.cuh"

__global__ void saxpy(float *y, const float *x, int n) {
    const int i = thread_index();
    if (i < n)
        y[i] = 2 * x[i] + y[i];
}

__global__ void saxpy_by_strides(float *y, const float *x, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        y[i] = 2 * x[i] + y[i];
}

__global__ void saxpy_in_one_warp_each(float *y, const float *x, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        y[i] = 2 * x[i] + y[i];
}

__global__ void clear_every_other(float *y) {
    y[2 * thread_index()] = 0;
}

__global__ void reverse(float *y, const float *x, int n) {
    y[thread_index()] = x[n - 1 - thread_index()];
}

__global__ void to_gray(unsigned char *gray, const unsigned char *colour) {
    const unsigned char *pixel = colour + 3 * thread_index();
    gray[thread_index()] = 0.21f * pixel[0] + 0.71f * pixel[1] + 0.07f * pixel[2];
}

static void stream_jobs() {
    const int n = 12 << 20;
    Array<float> x(n, fraction), y(n, fraction);
    RUN("saxpy", saxpy, n / 512, 512, y, x, n);
    RUN("saxpy", saxpy_by_strides, 528, 256, y, x, n);
    RUN("saxpy", saxpy_in_one_warp_each, 264, 32, y, x, n);
    RUN("reverse", reverse, n / 128, 128, y, x, n);
    RUN("clear", clear_every_other, n / 2 / 256, 256, y);
    Array<unsigned char> colour(3 * n, scramble), gray(n);
    RUN("gray", to_gray, n / 256, 256, gray, colour);
}

constexpr int ROW_LENGTH = 32;

__global__ void sparse_by_rows(float *y, const int *starts, const int *columns, const float *values,
                               const float *x) {
    const int row = thread_index();
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * x[columns[i]];
    y[row] = sum;
}

__global__ void sparse_by_columns(float *y, const int *columns, const float *values, const float *x,
                                  int rows) {
    float sum = 0;
    for (int i = 0; i < ROW_LENGTH; i++)
        sum += values[i * rows + thread_index()] * x[columns[i * rows + thread_index()]];
    y[thread_index()] = sum;
}

__global__ void binary_search(int *places, const int *sorted, const int *wanted, int n) {
    int low = 0, high = n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < wanted[thread_index()])
            low = middle + 1;
        else
            high = middle;
    }
    places[thread_index()] = low;
}

__global__ void follow_links(int *ends, const int *links, int steps) {
    int at = thread_index();
    for (int i = 0; i < steps; i++)
        at = links[at];
    ends[thread_index()] = at;
}

static void irregular_jobs() {
    const int rows = 1 << 18, n = rows * ROW_LENGTH;
    Array<int> starts(rows + 1, [](unsigned i) { return int(i * ROW_LENGTH); }), found(rows * 4);
    Array<int> columns(n, [](unsigned i) { return int(scramble(i) % rows); });
    Array<float> values(n, fraction), x(rows, fraction), y(rows);
    RUN("sparse", sparse_by_rows, rows / 128, 128, y, starts, columns, values, x);
    RUN("sparse", sparse_by_columns, rows / 128, 128, y, columns, values, x, rows);
    RUN("search", binary_search, rows * 4 / 256, 256, found, starts, columns, rows / ROW_LENGTH);
    RUN("links", follow_links, 16, 64, found, columns, 400);
}

__global__ void sum_rows(float *sums, const float *matrix, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += matrix[thread_index() * n + i];
    sums[thread_index()] = sum;
}

__global__ void sum_columns(float *sums, const float *matrix, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += matrix[i * n + thread_index()];
    sums[thread_index()] = sum;
}

__device__ float sum_of_block(float value) {
    __shared__ float partial[256];
    partial[threadIdx.x] = value;
    for (int stride = 128; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    __syncthreads();
    return partial[0];
}

__global__ void softmax_rows(float *to, const float *from, int n) {
    const float *row = from + blockIdx.x * n;
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += 256)
        sum += expf(row[i]);
    sum = sum_of_block(sum);
    for (int i = threadIdx.x; i < n; i += 256)
        to[blockIdx.x * n + i] = expf(row[i]) / sum;
}

__global__ void dot_with_atomics(float *total, const float *x, const float *y) {
    const float sum = sum_of_block(x[thread_index()] * y[thread_index()]);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
}

__global__ void jacobi_step(double *to, const double *from, int n) {
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        to[i] = (from[i - 1] + from[i + 1] + from[i - n] + from[i + n]) / 4;
}

__global__ void box_blur(float *to, const float *from, int n, int radius) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int i = -radius; i <= radius; i++)
        for (int j = -radius; j <= radius; j++)
            sum += from[min(max(y + i, 0), n - 1) * n + min(max(x + j, 0), n - 1)];
    to[y * n + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

__global__ void box_blur_by_texture(float *to, cudaTextureObject_t from, int n, int radius) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int i = -radius; i <= radius; i++)
        for (int j = -radius; j <= radius; j++)
            sum += tex2D<float>(from, x + j, y + i);
    to[y * n + x] = sum / ((2 * radius + 1) * (2 * radius + 1));
}

static void grid_jobs() {
    const int n = 3072, side = 2304, picture = 768;
    Array<float> from(n * n, fraction), to(n * n);
    RUN("sum", sum_rows, n / 64, 64, to, from, n);
    RUN("sum", sum_columns, n / 64, 64, to, from, n);
    RUN("softmax", softmax_rows, n, 256, to, from, n);
    RUN("dot", dot_with_atomics, n * n / 256, 256, to, from, from);
    Array<double> before(side * side, fraction), after(side * side);
    RUN("jacobi", jacobi_step, dim3(side / 32, side / 4), dim3(32, 4), after, before, side);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {from.values, cudaCreateChannelDesc<float>(), picture, picture,
                            picture * sizeof(float)};
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    cudaTextureObject_t texture;
    check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    const dim3 grid(picture / 16, picture / 16), block(16, 16);
    RUN("blur", box_blur, grid, block, to, from, picture, 5);
    RUN("blur", box_blur_by_texture, grid, block, to, texture, picture, 5);
    check(cudaDeviceSynchronize());
    check(cudaDestroyTextureObject(texture));
}

template <int PITCH, bool SWAPPED>
__device__ void multiply_by_32(float *c, const float *a, const float *b, int n) {
    __shared__ float tile_a[32][PITCH], tile_b[32][PITCH];
    const int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int first = 0; first < n; first += 32) {
        tile_a[y][x] = a[(blockIdx.y * 32 + y) * n + first + x];
        (SWAPPED ? tile_b[x][y] : tile_b[y][x]) = b[(first + y) * n + blockIdx.x * 32 + x];
        __syncthreads();
        for (int k = 0; k < 32; k++)
            sum += tile_a[y][k] * (SWAPPED ? tile_b[x][k] : tile_b[k][x]);
        __syncthreads();
    }
    c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}

__global__ void multiply_tiles_of_32(float *c, const float *a, const float *b, int n) {
    multiply_by_32<32, false>(c, a, b, n);
}

__global__ void multiply_with_conflicts(float *c, const float *a, const float *b, int n) {
    multiply_by_32<32, true>(c, a, b, n);
}

__global__ void multiply_into_memory(float *c, const float *a, const float *b, int n) {
    const int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    c[row * n + column] = 0;
    for (int k = 0; k < n; k++)
        c[row * n + column] += a[row * n + k] * b[k * n + column];
}

// Four warps make 32 x 32 of the product, from tiles in shared memory.
__global__ void multiply_staged_halves(float *c, const half *a, const half *b, int n) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half tile_a[32][40], tile_b[32][40];
    const int t = threadIdx.x, down = t / 64 * 16, across = t / 32 % 2 * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> part_a;
    fragment<matrix_b, 16, 16, 16, half, row_major> part_b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    for (int first = 0; first < n; first += 32) {
        const int y = t / 4, x = t % 4 * 8;
        *(int4 *)&tile_a[y][x] = *(const int4 *)&a[(blockIdx.y * 32 + y) * n + first + x];
        *(int4 *)&tile_b[y][x] = *(const int4 *)&b[(first + y) * n + blockIdx.x * 32 + x];
        __syncthreads();
        for (int k = 0; k < 32; k += 16) {
            load_matrix_sync(part_a, &tile_a[down][k], 40);
            load_matrix_sync(part_b, &tile_b[k][across], 40);
            mma_sync(sum, part_a, part_b, sum);
        }
        __syncthreads();
    }
    store_matrix_sync(c + (blockIdx.y * 32 + down) * n + blockIdx.x * 32 + across, sum, n,
                      mem_row_major);
}

static void multiply_jobs() {
    const int n = 512, halves = 1024;
    Array<float> a(n * n, fraction), b(n * n, fraction), c(halves * halves);
    const dim3 tiles(n / 32, n / 32);
    RUN("multiply", multiply_tiles_of_32, tiles, dim3(32, 32), c, a, b, n);
    RUN("multiply", multiply_with_conflicts, tiles, dim3(32, 32), c, a, b, n);
    RUN("multiply", multiply_into_memory, dim3(n / 32, n / 8), dim3(32, 8), c, a, b, n);
    Array<half> values(halves * halves, fraction);
    RUN("multiply_halves", multiply_staged_halves, dim3(halves / 32, halves / 32), 128, c, values,
        values, halves);
}

__global__ void sort_blocks(float *to, const float *from) {
    __shared__ float keys[512];
    const int t = threadIdx.x;
    keys[t] = from[thread_index()];
    for (int size = 2; size <= 512; size *= 2) {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            __syncthreads();
            const int other = t ^ distance;
            if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
                const float key = keys[t];
                keys[t] = keys[other];
                keys[other] = key;
            }
        }
    }
    __syncthreads();
    to[thread_index()] = keys[t];
}

__global__ void count_in_many_bins(unsigned *bins, const int *values) {
    atomicAdd(&bins[values[thread_index()] % 65536], 1);
}

__global__ void count_in_few_bins(unsigned *bins, const int *values) {
    atomicAdd(&bins[values[thread_index()] % 16], 1);
}

__global__ void find_greatest(unsigned *greatest, const int *values) {
    atomicMax(greatest, values[thread_index()]);
}

__global__ void price_options(float *prices, const float *stocks) {
    const float stock = 5 + 25 * stocks[thread_index()];
    float sum = 0;
    for (int month = 1; month <= 8; month++) {
        const float years = month / 12.0f, spread = 0.3f * sqrtf(years * stock);
        const float d = (logf(stock / 20) + 0.065f * years) / spread;
        sum += stock * normcdff(d) - 20 * expf(-0.02f * years) * normcdff(d - spread);
    }
    prices[thread_index()] = sum;
}

__global__ void integrate_in_doubles(double *sums, int steps) {
    double sum = 0;
    for (int i = 0; i < steps; i++) {
        const double x = (thread_index() * steps + i + 0.5) * 1e-8;
        sum += 4 / (1 + x * x);
    }
    sums[thread_index()] = sum;
}

__global__ void throw_darts(unsigned *hits, int darts) {
    unsigned long long state = thread_index() * 0x9E3779B97F4A7C15ULL + 1;
    unsigned inside = 0;
    for (int i = 0; i < darts; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        const float x = (state >> 40) * 0x1p-24f, y = (state >> 16 & 0xFFFFFF) * 0x1p-24f;
        inside += x * x + y * y < 1;
    }
    hits[thread_index()] = inside;
}

__global__ void collatz_steps(unsigned *steps) {
    unsigned count = 0;
    for (unsigned long long x = thread_index() + 1; x != 1; count++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    steps[thread_index()] = count;
}

__global__ void nearest_centre(unsigned *nearest, const float *points, const float *centres) {
    const float x = points[2 * thread_index()], y = points[2 * thread_index() + 1];
    float least = 1e9f;
    for (int i = 0; i < 128; i++) {
        const float across = x - centres[2 * i], down = y - centres[2 * i + 1];
        if (across * across + down * down < least) {
            least = across * across + down * down;
            nearest[thread_index()] = i;
        }
    }
}

static void other_jobs() {
    const int n = 4 << 20, threads = 1 << 18;
    Array<float> from(n, fraction), to(n);
    Array<int> values(n, [](unsigned i) { return int(scramble(i) >> 1); });
    Array<unsigned> bins(2 * threads, [](unsigned) { return 0; });
    Array<double> sums(threads);
    RUN("sort", sort_blocks, 2048, 512, to, from);
    RUN("count", count_in_many_bins, n / 256, 256, bins, values);
    RUN("count", count_in_few_bins, n / 256, 256, bins, values);
    RUN("greatest", find_greatest, n / 256, 256, bins, values);
    RUN("price", price_options, 4096, 256, to, from);
    RUN("integrate", integrate_in_doubles, threads / 256, 256, sums, 128);
    RUN("darts", throw_darts, threads / 256, 256, bins, 192);
    RUN("collatz", collatz_steps, 2 * threads / 256, 256, bins);
    RUN("nearest", nearest_centre, 2 * threads / 256, 256, bins, from, from);
}

void run_jobs() {
    stream_jobs();
    irregular_jobs();
    grid_jobs();
    multiply_jobs();
    other_jobs();
}
