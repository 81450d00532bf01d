// Tensor cores, the other instructions of newer cards, and the math libraries' buffers.
// arch: 90
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <mma.h>

#include "cases.cuh"

using namespace nvcuda::wmma;
using Sums = fragment<accumulator, 16, 16, 8, float>;
using Left = fragment<matrix_a, 16, 16, 8, precision::tf32, row_major>;
using Right = fragment<matrix_b, 16, 16, 8, precision::tf32, col_major>;

__global__ void past_the_last_row(const float *in, float *out) {
    Left a;
    load_matrix_sync(a, in, 8); // error: out-of-bounds
    out[threadIdx.x] = a.x[1];
}

CASE(tile_past_the_end_of_a_matrix) {
    past_the_last_row<<<1, 32>>>(Array<float>(MISTAKE(15, 16) * 8), Array<float>(32));
}

__global__ void some_threads_return(float *out, int count) {
    if (threadIdx.x / MISTAKE(1, 32) >= count)
        return;
    Sums sums;
    fill_fragment(sums, 0);
    store_matrix_sync(out, sums, 16, mem_row_major); // error: barrier "thread 1 of" "has returned"
}

CASE(tile_guarded_by_the_thread_and_not_the_warp) {
    some_threads_return<<<1, 64>>>(Array<float>(256), 1);
}

#define MMA "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 "
#define PRODUCT(d, x)                                                                              \
    MMA "{%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};" : "+f"(d[0]),                               \
                                                         "+f"(d[1]),                               \
                                                         "+f"(d[2]),                               \
                                                         "+f"(d[3])                                \
        : "r"(x)

__global__ void one_side_multiplies(float *out) {
    float d[4] = {};
    if (threadIdx.x < MISTAKE(16, 32))
        asm volatile(PRODUCT(d, threadIdx.x)); // error: barrier "is elsewhere"
    __syncthreads();
    out[threadIdx.x] = d[0];
}

CASE(product_in_one_side_of_a_branch) {
    one_side_multiplies<<<1, 32>>>(Array<float>(32));
}

__global__ void turn_square(unsigned *words) {
    unsigned word = words[threadIdx.x];
    asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word)); // error: barrier "only 16"
    words[threadIdx.x] = word;
}

CASE(block_of_half_a_warp) {
    turn_square<<<1, MISTAKE(16, 32)>>>(Array<unsigned>(32));
}

__global__ void tile_of_each_thread(const float *in, float *out) {
    Left a;
    const float *tile = in + threadIdx.x / MISTAKE(1, 32) * 8;
    load_matrix_sync(a, tile, 8); // error: barrier "different matrices"
    out[threadIdx.x] = a.x[0];
}

CASE(tile_chosen_by_the_thread_and_not_the_warp) {
    tile_of_each_thread<<<1, 32>>>(Array<float>(1024), Array<float>(32));
}

// Only row 0 of the result is kept, so only row 0 of `a` matters; but all of `b` does.
__global__ void padded_product(float *out) {
    __shared__ __align__(32) float a_tile[16 * 8], b_tile[16 * 8];
    for (int i = threadIdx.x; i < MISTAKE(15, 16) * 8; i += 32)
        b_tile[i] = a_tile[threadIdx.x] = 1;
    __syncwarp();
    Left a;
    Right b;
    Sums sums;
    fill_fragment(sums, 0);
    load_matrix_sync(a, a_tile, 8);
    load_matrix_sync(b, b_tile, 8); // warning: uninitialized "b_tile"
    mma_sync(sums, a, b, sums);
    if (threadIdx.x < 4)
        out[threadIdx.x] = sums.x[0] + sums.x[5];
}

CASE(junk_that_feeds_a_kept_result) {
    padded_product<<<1, 32>>>(Array<float>(4));
}

#define LDMATRIX "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
#define STMATRIX "stmatrix.sync.aligned.m8n8.x1.shared.b16 [%1], {%0};"

__device__ unsigned shared_address(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}

__global__ void square_from_another_warp(unsigned *out) {
    __shared__ __align__(16) unsigned square[32];
    const unsigned row = shared_address(square + threadIdx.x % 8 * 4);
    if (threadIdx.x < 32)
        asm volatile(STMATRIX ::"r"(threadIdx.x), "r"(row)); // error: race
    FORGOTTEN(__syncthreads());
    if (threadIdx.x >= 32)
        asm volatile(LDMATRIX : "=r"(out[threadIdx.x]) : "r"(row)); // error: race
}

CASE(square_loaded_before_the_barrier) {
    square_from_another_warp<<<1, 64>>>(Array<unsigned>(64));
}

// The addresses of the lanes past the eighth are never used, and lie outside.
__global__ void square_with_a_pitch(unsigned *out, int pitch) {
    __shared__ __align__(16) unsigned words[64];
    words[threadIdx.x] = words[threadIdx.x + 32] = 1;
    __syncwarp();
    const unsigned row = shared_address(words + threadIdx.x * pitch);
    asm volatile(LDMATRIX : "=r"(out[threadIdx.x]) : "r"(row)); // error: misaligned
}

CASE(square_rows_padded_by_one_word) {
    square_with_a_pitch<<<1, 32>>>(Array<unsigned>(32), MISTAKE(5, 8));
}

__global__ void add_vector(float *sums) {
    atomicAdd((float4 *)sums, float4{1, 2, 3, 4}); // error: misaligned
}

CASE(vector_atomic_at_an_odd_pair) {
    Array<float> sums(8);
    add_vector<<<1, 32>>>(sums + MISTAKE(2, 4));
}

__global__ void exchange_wide(__int128 *cells) {
    atomicExch(cells + threadIdx.x / 16, __int128(1)); // error: out-of-bounds
}

CASE(atomic_of_128_bits_past_the_end) {
    exchange_wide<<<1, 32>>>(Array<__int128>(MISTAKE(1, 2)));
}

__global__ void reduce_half_a_warp(unsigned *values) {
    unsigned value = values[threadIdx.x];
    if (threadIdx.x < 16)
        value = __reduce_add_sync(MISTAKE(~0u, 0xffff), value); // error: barrier "mask"
    __syncthreads();
    values[threadIdx.x] = value;
}

CASE(reduction_with_a_full_mask_in_a_branch) {
    reduce_half_a_warp<<<1, 32>>>(Array<unsigned>(32));
}

__global__ void fill_stack(int *out, int count, int last) {
    auto *values = (volatile int *)alloca(count * sizeof(int));
    for (int i = 0; i <= last; i++)
        values[i] = i; // error: out-of-bounds
    out[threadIdx.x] = values[0];
}

CASE(past_the_end_of_alloca) {
    fill_stack<<<1, 1>>>(Array<int>(1), 8, MISTAKE(8, 7));
}

__global__ void take_stack(int *out, int count) {
    auto *values = (volatile int *)alloca(count * sizeof(int)); // error: out-of-bounds "stack"
    values[0] = count;
    out[threadIdx.x] = values[0];
}

CASE(alloca_past_the_stack_limit) {
    FORGOTTEN(cudaDeviceSetLimit(cudaLimitStackSize, 8192));
    take_stack<<<1, 1>>>(Array<int>(1), 1000);
}

struct Blas {
    cublasHandle_t handle;
    Blas() {
        cublasCreate(&handle);
    }
    ~Blas() {
        cublasDestroy(handle);
    }
    operator cublasHandle_t() const {
        return handle;
    }
};

static const cublasOperation_t N = CUBLAS_OP_N;
static const float ONE = 1;

// A call is blamed on its first line, so these keep each to one.
#define TWO_BY_TWO N, N, 2, 2, 2, &ONE
#define BATCH(a, c, stride) TWO_BY_TWO, a, 2, 4, a, 2, 0, &ONE, c, 2, stride, 3
#define MIXED(a, type, c) TWO_BY_TWO, a, type, 2, a, type, 2, &ONE, c, CUDA_R_32F, 2

CASE(batch_stride_in_bytes) {
    Array<float> a(12), c(12);
    const int s = MISTAKE(16, 4);
    cublasSgemmStridedBatched(Blas(), BATCH(a, c, s)); // error: out-of-bounds "C of product 1"
}

CASE(batch_of_pointers_on_the_host) {
    Array<float> c(4), a(4);
    float *on_host[] = {a, c};
    Array<float *> on_device(2, FRESH);
    cudaMemcpy(on_device, on_host, sizeof on_host, cudaMemcpyDefault);
    float **p = MISTAKE(on_host, on_device);
    cublasSgemmBatched(Blas(), TWO_BY_TWO, p, 2, p, 2, &ONE, p + 1, 2, 1); // error: out-of-bounds
}

CASE(halves_called_singles) {
    Array<short> a(4);
    Array<float> c(4);
    const cudaDataType type = MISTAKE(CUDA_R_32F, CUDA_R_16F);
    cublasSgemmEx(Blas(), MIXED(a, type, c)); // error: out-of-bounds "In cublasSgemmEx, A"
}

CASE(types_that_do_not_go_together) {
    Array<double> a(4);
    Array<float> c(4);
    const cudaDataType type = MISTAKE(CUDA_R_64F, CUDA_R_16BF);
    cublasSgemmEx(Blas(), MIXED(a, type, c)); // error: api "CUBLAS_STATUS_NOT_SUPPORTED"
}

struct Plan {
    cufftHandle handle;
    Plan(int size, cufftType type) {
        cufftPlan1d(&handle, size, type, 1);
    }
    ~Plan() {
        cufftDestroy(handle);
    }
    operator cufftHandle() const {
        return handle;
    }
};

static cufftComplex *as_complex(float *parts) {
    return (cufftComplex *)parts;
}

CASE(real_transform_in_place_without_padding) {
    Array<float> data(MISTAKE(16, 18));
    cufftExecR2C(Plan(16, CUFFT_R2C), data, as_complex(data)); // error: out-of-bounds "the output"
    cudaDeviceSynchronize();
}

CASE(plan_of_the_other_direction) {
    Array<float> in(18), out(18);
    const Plan plan(16, MISTAKE(CUFFT_R2C, CUFFT_C2R));
    cufftExecC2R(plan, as_complex(in), out); // error: api "another type"
}

__global__ void scale(float *values) {
    values[threadIdx.x] *= 2; // error: race
}

CASE(transform_beside_the_kernel_that_feeds_it) {
    Array<float> data(32);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    const Plan plan(16, CUFFT_C2C);
    FORGOTTEN(cufftSetStream(plan, stream));
    scale<<<1, 32, 0, stream>>>(data);
    cufftExecC2C(plan, as_complex(data), as_complex(data), CUFFT_FORWARD); // error: race
    cudaStreamDestroy(stream);
}

struct Generator {
    curandGenerator_t handle;
    Generator() {
        curandCreateGenerator(&handle, CURAND_RNG_QUASI_SOBOL32);
    }
    ~Generator() {
        curandDestroyGenerator(handle);
    }
    operator curandGenerator_t() const {
        return handle;
    }
};

CASE(random_numbers_counted_in_bytes) {
    Array<float> out(8, FRESH);
    curandGenerateUniform(Generator(), out, MISTAKE(32, 8)); // error: out-of-bounds "not bytes"
}

CASE(random_numbers_to_the_host) {
    float on_host[8];
    Array<float> on_device(8, FRESH);
    float *out = MISTAKE(on_host, on_device);
    curandGenerateUniform(Generator(), out, 8); // error: out-of-bounds "curandCreateGeneratorHost"
}

CASE(count_that_the_dimensions_do_not_divide) {
    const Generator generator;
    Array<float> out(9, FRESH);
    curandSetQuasiRandomGeneratorDimensions(generator, 3);
    curandGenerateUniform(generator, out, MISTAKE(8, 9)); // error: api "LENGTH_NOT_MULTIPLE"
}
