// Faults whose message or cause must name the very mistake.
#include <new>

#include <mma.h>

#include "cases.cuh"

struct Series {
    int count;
    float *values;
};

template <class T> const T *copy_to(const Array<char> &bytes, const T &value) {
    cudaMemcpy(bytes, &value, sizeof value, cudaMemcpyHostToDevice);
    return reinterpret_cast<const T *>(&bytes[0]);
}

static float host_values[32];

__global__ void halve(const Series *series) {
    if (threadIdx.x < series->count)
        series->values[threadIdx.x] *= 0.5f; // error: out-of-bounds "member" "copies its pointers"
}

CASE(host_pointer_in_a_copied_structure) {
    Array<float> values(16);
    Array<char> bytes(sizeof(Series));
    halve<<<1, 32>>>(copy_to(bytes, Series{16, MISTAKE(host_values, values)}));
}

__global__ void clear(Series series) {
    series.values[threadIdx.x] = 0; // error: out-of-bounds "member"
}

CASE(host_pointer_in_a_structure_passed_by_value) {
    Array<float> values(32);
    clear<<<1, 32>>>(Series{32, MISTAKE(host_values, values)});
}

__global__ void clear_row(float *const *rows, size_t offset) {
    rows[blockIdx.x][offset + threadIdx.x] = 0; // error: out-of-bounds "row pointer"
}

CASE(array_of_host_row_pointers) {
    Array<float> values(32);
    Array<char> bytes(sizeof(float *));
    clear_row<<<1, 32>>>(copy_to<float *>(bytes, MISTAKE(host_values, values)), 0);
}

struct Range {
    int from, to;
};

__global__ void mark(int *out, const Range MISTAKE(&, ) range) {
    out[threadIdx.x] = range.from; // error: out-of-bounds "reference" "by value"
}

CASE(reference_parameter) {
    mark<<<1, 32>>>(Array<int>(32), Range{2, 20});
}

struct Shape {
    __host__ __device__ virtual float area() const {
        return 0;
    }
};

struct Square : Shape {
    float side = 3;
    __host__ __device__ float area() const override {
        return side * side;
    }
};

__global__ void construct(void *place) {
    new (place) Square;
}

__global__ void measure(const Shape *shape, float *out) {
    *out = shape->area(); // error: out-of-bounds "virtual functions" "Construct the object"
}

CASE(virtual_call_on_an_object_from_the_host) {
    Array<char> bytes(sizeof(Square));
    const Square *square = copy_to(bytes, Square());
    MISTAKE(, (construct<<<1, 1>>>(bytes)));
    measure<<<1, 1>>>(square, Array<float>(1));
}

__device__ __noinline__ int descend(int depth, volatile int *above) {
    volatile int pad[16];
    pad[depth % 16] = depth + *above;
    if (depth == 0)
        return 0;
    return descend(depth - 1, pad + depth % 16) + 1; // error: out-of-bounds "cudaLimitStackSize"
}

__global__ void recurse(int *data, int depth) {
    data[threadIdx.x + 1] = descend(depth, data);
}

CASE(recursion_past_the_stack_limit) {
    MISTAKE(, cudaDeviceSetLimit(cudaLimitStackSize, 16384));
    recurse<<<1, 32>>>(Array<int>(33), 12);
}

// An H100 fails from depth 12.
CASE(recursion_just_within_the_stack_limit) {
    recurse<<<1, 32>>>(Array<int>(33), 11);
}

using Fragment = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float>;

__global__ void copy_tile(const float *in, float *out, int stride) {
    Fragment tile;
    constexpr auto ROWS = nvcuda::wmma::mem_row_major;
    load_matrix_sync(tile, in, stride, ROWS); // error: misaligned "68 bytes apart"
    store_matrix_sync(out, tile, 16, ROWS);
}

CASE(matrix_rows_of_an_odd_length) {
    copy_tile<<<1, 32>>>(Array<float>(512), Array<float>(256), MISTAKE(17, 20));
}

__global__ void clear_tile(float *out) {
    Fragment tile;
    fill_fragment(tile, 0);
    store_matrix_sync(out, tile, 16, nvcuda::wmma::mem_row_major); // error: misaligned "4 bytes"
}

CASE(matrix_at_an_odd_address) {
    Array<float> out(264);
    clear_tile<<<1, 32>>>(out + MISTAKE(1, 8));
}

__global__ void add(const float *a, const float *b, float *sum, int n) {
    if (MISTAKE(true, threadIdx.x < n))
        sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x]; // error: out-of-bounds
}

// test_findings.py counts its findings.
CASE(two_arrays_overrun_on_one_line) {
    for (int launch = 0; launch < 3; launch++)
        add<<<1, 32>>>(Array<float>(30), Array<float>(31), Array<float>(32), 30);
}

__global__ void several_mistakes(const float *in, float *out, int *flag) {
    __shared__ float tile[64];
    *flag = 1;
    tile[threadIdx.x] = in[threadIdx.x];
    out[threadIdx.x + 1] = tile[threadIdx.x ^ 1];
}

// test_findings.py checks the order of its findings.
UNMARKED_CASE(root_cause_first) {
    several_mistakes<<<1, 64>>>(Array<float>(64), Array<float>(64), Array<int>(1));
}

__global__ void copy_shared_tile(float *out, int stride) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half tile[16 * 24];
    for (int i = threadIdx.x; i < 16 * 24; i += 32)
        tile[i] = __int2half_rn(1);
    __syncwarp();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    load_matrix_sync(a, tile, stride);
    out[threadIdx.x] = __half2float(a.x[0]);
}

// test_findings.py checks what it prints, which is what an H100 does.
UNMARKED_CASE(errors_that_the_host_sees) {
    Array<float> in(512), out(256);
    copy_tile<<<1, 32>>>(in, out, 17);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    copy_shared_tile<<<1, 32>>>(out, 24);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    copy_shared_tile<<<1, 32>>>(out, 17);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
