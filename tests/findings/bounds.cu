// Accesses outside an array, through a wrong pointer, or at a wrong alignment.
#include "cases.cuh"

__global__ void fill(float *out, int n) {
    int i = thread_index();
    if (MISTAKE(i <= n, i < n))
        out[i] = 1; // error: out-of-bounds "thread 100 of block 0 writes" "1 element past"
}

CASE(guard_off_by_one) {
    fill<<<1, 128>>>(Array<float>(100), 100);
}

__global__ void add(const float *a, const float *b, float *sum, int n) {
    int i = thread_index();
    float x = MISTAKE(true, i < n) ? a[i] : 0; // error: out-of-bounds
    if (i < n || x == 1)
        sum[i] = x + b[i];
}

CASE(load_before_the_guard) {
    add<<<4, 256>>>(Array<float>(1000), Array<float>(1000), Array<float>(1000), 1000);
}

__global__ void difference(const float *in, float *out) {
    int i = thread_index();
    float before = MISTAKE(true, i > 0) ? in[i - 1] : 0; // error: out-of-bounds "element -1"
    out[i] = in[i] - before;
}

CASE(halo_before_the_start) {
    difference<<<2, 64>>>(Array<float>(128), Array<float>(128));
}

__global__ void clear(float *out) {
    out[thread_index()] = 0; // error: out-of-bounds "`values` (256 bytes, allocated at line 41)"
}

CASE(allocated_in_elements) {
    float *values;
    cudaMalloc(&values, MISTAKE(256, 256 * sizeof(float)));
    clear<<<1, 256>>>(values);
    cudaFree(values);
}

__global__ void copy_matrix(const float *in, float *out, int rows, int columns) {
    int row = threadIdx.y, column = threadIdx.x;
    if (row < rows && column < columns) {
        float value = in[row * MISTAKE(rows, columns) + column]; // error: out-of-bounds
        out[row * columns + column] = value;
    }
}

CASE(rows_for_columns) {
    copy_matrix<<<1, dim3(32, 32)>>>(Array<float>(20 * 7), Array<float>(20 * 7), 20, 7);
}

__global__ void load_tiles(const float *in, float *out, int n) {
    __shared__ float tile[16][16];
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    bool inside = MISTAKE(row < n || column < n, row < n && column < n);
    tile[threadIdx.y][threadIdx.x] = inside ? in[row * n + column] : 0; // error: out-of-bounds
    __syncthreads();
    if (row < n && column < n)
        out[row * n + column] = tile[threadIdx.x][threadIdx.y];
}

CASE(ragged_tile) {
    load_tiles<<<dim3(2, 2), dim3(16, 16)>>>(Array<float>(400), Array<float>(400), 20);
}

__global__ void count_values(const int *values, unsigned *bins) {
    int bin = values[thread_index()];
    atomicAdd(&bins[MISTAKE(bin, min(bin, 63))], 1); // error: out-of-bounds
}

CASE(bin_past_the_end) {
    count_values<<<1, 65>>>(Array<int>(65), Array<unsigned>(64));
}

__global__ void gather(const float *in, float *out, int stride) {
    out[threadIdx.x] = in[threadIdx.x * stride]; // error: out-of-bounds
}

CASE(far_past_the_end) {
    gather<<<1, 32>>>(Array<float>(64), Array<float>(64), MISTAKE(100000, 2));
}

__global__ void sum_quads(const float *in, float *out) {
    float4 quad = reinterpret_cast<const float4 *>(in)[threadIdx.x]; // error: out-of-bounds
    out[threadIdx.x] = quad.x + quad.y + quad.z + quad.w;
}

CASE(vector_straddles_the_end) {
    sum_quads<<<1, MISTAKE(8, 7)>>>(Array<float>(30), Array<float>(8));
}

__global__ void reverse_block(float *data) {
    __shared__ float tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[MISTAKE(64, 63) - threadIdx.x]; // error: out-of-bounds
}

CASE(shared_read_past_the_end) {
    reverse_block<<<1, 64>>>(Array<float>(64));
}

__global__ void two_tiles(float *data) {
    __shared__ float first[MISTAKE(64, 66)], second[64];
    first[threadIdx.x + 2] = data[threadIdx.x]; // error: out-of-bounds "thread 62" "`first`"
    second[threadIdx.x] = 1;
    __syncthreads();
    data[threadIdx.x] = first[2 + threadIdx.x / 2] + second[63 - threadIdx.x];
}

CASE(shared_spills_into_the_next_array) {
    two_tiles<<<1, 64>>>(Array<float>(64));
}

__global__ void stage(float *data) {
    __shared__ float tile[64];
    tile[MISTAKE(thread_index(), threadIdx.x)] = data[thread_index()]; // error: out-of-bounds
    __syncthreads();
    data[thread_index()] = tile[threadIdx.x ^ 1];
}

CASE(shared_indexed_by_grid) {
    stage<<<4, 64>>>(Array<float>(256));
}

__global__ void stage_dynamically(float *data) {
    extern __shared__ float tile[];
    tile[threadIdx.x] = data[threadIdx.x]; // error: out-of-bounds
    __syncthreads();
    data[threadIdx.x] = tile[0];
}

CASE(dynamic_shared_in_elements) {
    stage_dynamically<<<1, 64, MISTAKE(64, 64 * sizeof(float))>>>(Array<float>(64));
}

__global__ void share_first(float *data) {
    extern __shared__ float first[];
    if (threadIdx.x == 0)
        first[0] = data[0]; // error: out-of-bounds
    __syncthreads();
}

CASE(dynamic_shared_never_sized) {
    share_first<<<1, 64, MISTAKE(0, sizeof(float))>>>(Array<float>(64));
}

__constant__ float mask[5] = {1, 2, 3, 2, 1};

__global__ void weigh(float *data, int width) {
    float sum = 0;
    for (int k = 0; MISTAKE(k <= width, k < width); k++)
        sum += mask[k]; // error: out-of-bounds "element 5 of __constant__ `mask`"
    data[threadIdx.x] *= sum;
}

CASE(constant_past_the_end) {
    weigh<<<1, 32>>>(Array<float>(32), 5);
}

__device__ int totals[16];

__global__ void keep_totals() {
    totals[blockIdx.x] = 1; // error: out-of-bounds "block 16" "`totals`" "1 element past"
}

CASE(device_variable_past_the_end) {
    keep_totals<<<MISTAKE(17, 16), 1>>>();
}

__global__ void count_digits(const int *in, int *out) {
    int counts[MISTAKE(8, 10)] = {};
    counts[in[threadIdx.x] % 10] = 1; // error: out-of-bounds
    out[threadIdx.x] = counts[threadIdx.x % 8];
}

CASE(local_array_past_the_end) {
    count_digits<<<1, 32>>>(Array<int>(32), Array<int>(32));
}

__global__ void two_tables(const int *in, int *out) {
    int first[4], second[4];
    for (int i = 0; i < MISTAKE(5, 4) * in[1]; i++) {
        first[i] = in[i]; // error: out-of-bounds
        second[i % 4] = in[i];
    }
    out[threadIdx.x] = first[in[2]] + second[in[3]];
}

CASE(local_array_into_its_neighbour) {
    two_tables<<<1, 32>>>(Array<int>(32), Array<int>(32));
}

__device__ __noinline__ float element(const float *matrix, int row, int column) {
    return matrix[row * 8 + column]; // error: out-of-bounds "thread 7" " of cases.cuh"
}

__global__ void next_row(const float *in, float *out) {
    out[threadIdx.x] = element(in, MISTAKE(threadIdx.x + 1, (threadIdx.x + 1) % 8), 0);
}

CASE(inside_a_device_function) {
    next_row<<<1, 8>>>(Array<float>(64), Array<float>(8));
}

__global__ void increment(float *data) {
    data[threadIdx.x] += 1; // error: out-of-bounds "`values`" "after it was freed"
}

CASE(use_after_free) {
    float *values;
    cudaMalloc(&values, 32 * sizeof(float));
    cudaMemset(values, 0, 32 * sizeof(float));
    MISTAKE(cudaFree(values), );
    Array<float> allocated_later(32);
    increment<<<1, 32>>>(values);
    MISTAKE(, cudaFree(values));
}

__global__ void negate(const float *in, float *out) {
    out[threadIdx.x] = -in[threadIdx.x]; // error: out-of-bounds "not to device memory"
}

CASE(host_pointer_in_a_kernel) {
    [[maybe_unused]] static float host_input[32];
    negate<<<1, 32>>>(MISTAKE(host_input, Array<float>(32)), Array<float>(32));
}

__global__ void number(int *out) {
    out[threadIdx.x] = threadIdx.x; // error: out-of-bounds "null pointer"
}

CASE(never_allocated) {
    int *out = nullptr;
    MISTAKE(, cudaMalloc(&out, 32 * sizeof(int)));
    number<<<1, 32>>>(out);
    cudaFree(out);
}

__global__ void scratch_list(int *out, int n) {
    int *list = static_cast<int *>(malloc(MISTAKE(n, n * sizeof(int))));
    for (int i = 0; i < n; i++)
        list[i] = i; // error: out-of-bounds
    *out = list[*out];
    free(list);
}

CASE(device_heap_overrun) {
    scratch_list<<<1, 1>>>(Array<int>(1), 16);
}

CASE(device_pointer_on_the_host) {
    Array<float> result(4);
    float copy[4];
    cudaMemcpy(copy, result, sizeof copy, cudaMemcpyDeviceToHost);
    printf("%f\n", MISTAKE(result, copy)[1]); // error: out-of-bounds
}

__global__ void first_of_quads(const float *in, float *out) {
    float4 quad = reinterpret_cast<const float4 *>(in)[threadIdx.x]; // error: misaligned
    out[threadIdx.x] = quad.x * quad.y + quad.z * quad.w;
}

CASE(vector_at_an_odd_offset) {
    first_of_quads<<<1, 8>>>(Array<float>(64) + MISTAKE(1, 4), Array<float>(8));
}

__global__ void carve_shared(double *out, int count) {
    extern __shared__ double storage[];
    int *keys = reinterpret_cast<int *>(storage);
    double *values = reinterpret_cast<double *>(keys + MISTAKE(count, count + count % 2));
    values[threadIdx.x] = threadIdx.x; // error: misaligned
    __syncthreads();
    out[threadIdx.x] = values[0];
}

CASE(doubles_after_an_odd_number_of_ints) {
    carve_shared<<<1, 7, 128>>>(Array<double>(7), 7);
}
