// Host-side mistakes, each with its corrected twin: `mistakes NAME` or `mistakes NAME fixed`.
// A comment `at: NAME` marks the line that the finding must name.
#include "cases.cuh"
#include <cublas_v2.h>
#include <fcntl.h>
#include <unistd.h>

__constant__ float mask[4];

__global__ void fill(float *values) {
    values[threadIdx.x] = 1;
}

template <class T> __global__ void check_positive(T value) {
    assert(value > 0); // at: failed_assert
}

struct Arrays {
    float host[32] = {}, *device;
    Arrays() {
        cudaMalloc((void **)&device, sizeof host);
        cudaMemset(device, 0, sizeof host);
    }
    ~Arrays() {
        cudaFree(device);
    }
};

CASE(large_block) {
    Arrays a;
    fill<<<1, dim3(32, 1, fixed ? 1 : 64)>>>(a.device); // at: large_block
}

CASE(empty_grid) {
    Arrays a;
    for (int i = 0; i < 3; i++)
        fill<<<(20 + (fixed ? 31 : 0)) / 32, 32>>>(a.device); // at: empty_grid
}

CASE(shared_memory) {
    Arrays a;
    fill<<<1, 32, fixed ? 1024 : 1 << 20>>>(a.device); // at: shared_memory
}

CASE(failed_assert) {
    Arrays a;
    check_positive<<<1, 1>>>(fixed ? 1 : 0);
    cudaMemcpy(a.host, a.device, 4, cudaMemcpyDeviceToHost);
    cudaMemset(a.device, 0, 4);
}

CASE(long_copy) {
    float host[32] = {}, *deviceInput;
    cudaMalloc(&deviceInput, 32 * (fixed ? sizeof(float) : 1));
    cudaMemcpy(deviceInput, host, sizeof host, cudaMemcpyHostToDevice); // at: long_copy
    cudaFree(deviceInput);
}

// Without slack, the second segment would ruin the heap.
CASE(whole_segments) {
    char *host = new char[fixed ? 8192 : 1024], *device;
    cudaMalloc(&device, 4096);
    cudaMemset(device, 0xff, 4096);
    for (int i = 0; i < 8192; i += 4096)
        cudaMemcpy(host + i, device, 4096, cudaMemcpyDeviceToHost); // at: whole_segments
    cudaFree(device);
    delete[] host;
}

CASE(small_host_array) {
    const size_t count = 100000, bytes = count * sizeof(float);
    void *host = calloc(fixed ? bytes : count, 1), *device;
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice); // at: small_host_array
    cudaFree(device);
    free(host);
}

CASE(overrun_after_many_arrays) {
    static void *volatile kept[3000];
    for (void *volatile &array : kept)
        array = malloc(8);
    for (int i = 0; i < 3000; i += 2)
        free(kept[i]);
    char *host = (char *)calloc(fixed ? 800 : 400, 1), *device;
    cudaMalloc(&device, 800);
    cudaMemcpy(device, host + 300, 500, cudaMemcpyHostToDevice); // at: overrun_after_many_arrays
    cudaFree(device);
}

CASE(rows_of_pointers) {
    Arrays a;
    float **rows = new float *[4];
    for (int row = 0; row < 4; row++)
        rows[row] = new float[8]();
    const void *matrix = fixed ? (void *)a.host : (void *)rows;
    cudaMemcpy(a.device, matrix, sizeof a.host, cudaMemcpyHostToDevice); // at: rows_of_pointers
}

CASE(memset_of_a_float) {
    Arrays a;
    cudaMemset(a.device, 0x7f7f7f7f, sizeof a.host);
    cudaMemset(a.device, fixed ? -1 : -500.0f, sizeof a.host); // at: memset_of_a_float
}

CASE(swapped_copy) {
    Arrays a;
    cudaMemcpyKind direction = fixed ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    cudaMemcpy(a.host, a.device, sizeof a.host, direction); // at: swapped_copy
}

CASE(copy_after_free) {
    float host[4] = {}, *device;
    cudaMalloc(&device, sizeof host);
    if (!fixed)
        cudaFree(device);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice); // at: copy_after_free
    if (fixed)
        cudaFree(device);
}

CASE(plain_copy_to_constant) {
    float host[4] = {};
    if (fixed)
        cudaMemcpyToSymbol(mask, host, sizeof host);
    else
        cudaMemcpy(mask, host, sizeof host, cudaMemcpyHostToDevice); // at: plain_copy_to_constant
}

CASE(long_symbol_copy) {
    float host[5] = {};
    cudaMemcpyToSymbol(mask, host, fixed ? sizeof mask : sizeof host); // at: long_symbol_copy
}

CASE(negative_size) {
    float *device;
    cudaMalloc(&device, (fixed ? 1 : -1) * sizeof(float)); // at: negative_size
    cudaFree(device);
}

CASE(double_free) {
    float *first, *second;
    cudaMalloc(&first, 4);
    cudaMalloc(&second, 4);
    cudaFree(first);
    cudaFree(fixed ? second : first); // at: double_free
    cudaDeviceReset();
}

CASE(free_of_host_memory) {
    void *host = malloc(4);
    fixed ? free(host) : (void)cudaFree(host); // at: free_of_host_memory
}

CASE(free_after_reset) {
    float *device;
    cudaMalloc(&device, 4);
    if (!fixed)
        cudaDeviceReset();
    cudaFree(device); // at: free_after_reset
}

__global__ void greet() {
    printf("hello\n");
}

CASE(lost_output) {
    greet<<<1, 1>>>(); // at: lost_output
    if (fixed)
        cudaDeviceSynchronize();
}

CASE(second_device) {
    cudaSetDevice(fixed ? 0 : 1); // at: second_device
}

CASE(destroyed_stream) {
    Arrays a;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    if (!fixed)
        cudaStreamDestroy(stream);
    fill<<<1, 32, 0, stream>>>(a.device); // at: destroyed_stream
    if (fixed)
        cudaStreamDestroy(stream);
}

CASE(leaked_memory) {
    for (int i = 0; i < 2; i++) {
        float *deviceOutput;
        cudaMalloc((void **)&deviceOutput, 400); // at: leaked_memory
        if (fixed)
            cudaFree(deviceOutput);
    }
}

CASE(leaked_stream) {
    cudaStream_t stream;
    cudaStreamCreate(&stream); // at: leaked_stream
    if (fixed)
        cudaStreamDestroy(stream);
}

CASE(leaked_handle) {
    cublasHandle_t handle;
    cublasCreate(&handle); // at: leaked_handle
    if (fixed)
        cublasDestroy(handle);
}

CASE(missing_wait) {
    Arrays a;
    float *pinned;
    cudaMallocHost(&pinned, 4);
    *pinned = 0;
    fill<<<1, 32>>>(a.device);
    cudaMemcpyAsync(pinned, a.device, 4, cudaMemcpyDeviceToHost); // at: missing_wait
    if (fixed)
        cudaStreamSynchronize(0);
    printf("%g\n", *pinned);
    cudaFreeHost(pinned);
}

CASE(reused_buffer) {
    Arrays a;
    float *staging;
    cudaMallocHost(&staging, 2 * sizeof(float));
    for (int i = 0; i < 2; i++) {
        float *piece = staging + (fixed ? i : 0);
        *piece = i;
        cudaMemcpyAsync(a.device + i, piece, 4, cudaMemcpyHostToDevice); // at: reused_buffer
        cudaMemcpyAsync(piece, a.device + 9, fixed ? 4 : 0, cudaMemcpyDeviceToHost);
    }
    cudaDeviceSynchronize();
    cudaFreeHost(staging);
}

// The twin reads into the same page, which is guarded too.
CASE(file_read_into_a_busy_buffer) {
    Arrays a;
    float *staging;
    cudaMallocHost(&staging, 2 * sizeof(float));
    *staging = 1;
    const auto way = cudaMemcpyHostToDevice;
    cudaMemcpyAsync(a.device, staging, 4, way); // at: file_read_into_a_busy_buffer
    const ssize_t count = pread64(open("/dev/zero", O_RDONLY), staging + fixed, 4, 0);
    assert(count == 4);
    cudaDeviceSynchronize();
    cudaFreeHost(staging);
}

// The twin also uses what the kernel leaves alone, which needs no wait.
CASE(missing_wait_for_kernel) {
    float *values;
    cudaMallocManaged(&values, 64 * sizeof(float));
    fill<<<1, 32>>>(values);
    if (fixed) {
        values[40] = 2;
        cudaDeviceSynchronize();
    }
    printf("%g\n", values[3]); // at: missing_wait_for_kernel
    cudaFree(values);
}

CASE(host_reads_device_memory) {
    Arrays a;
    printf("%g\n", (fixed ? a.host : a.device)[3]); // at: host_reads_device_memory
}

CASE(plain_free_of_device_memory) {
    float *device;
    cudaMalloc(&device, 4);
    fixed ? (void)cudaFree(device) : free(device); // at: plain_free_of_device_memory
}

CASE(host_reads_freed_memory) {
    float *values;
    cudaMallocManaged(&values, 4);
    if (!fixed)
        cudaFree(values);
    printf("%g\n", *values); // at: host_reads_freed_memory
    cudaFree(values);
}

struct Blas {
    Arrays a, c;
    cublasHandle_t handle;
    const float one = 1;
    const cublasOperation_t n = CUBLAS_OP_N;
    Blas() {
        cublasCreate(&handle);
    }
    ~Blas() {
        cublasDestroy(handle);
    }
};

CASE(leading_dimension) {
    Blas b;
    float *a = b.a.device, *y = b.c.device;
    int lda = fixed ? 8 : 4;
    cublasSgemv(b.handle, b.n, 8, 4, &b.one, a, lda, a, 1, &b.one, y, 1); // at: leading_dimension
}

CASE(small_matrix) {
    Blas b;
    float *x = b.a.device;
    cublasSger(b.handle, 8, fixed ? 4 : 8, &b.one, x, 1, x, 1, b.c.device, 8); // at: small_matrix
}

// (1 2) times (3 4) as a column, in one type.
template <class T> static void general_product(cudaDataType type, cublasComputeType_t compute) {
    Blas b;
    T values[] = {1, 2, 3, 4, 100}, one = 1, *device = reinterpret_cast<T *>(b.a.device);
    cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
    cublasGemmEx(b.handle, b.n, b.n, 1, 1, 2, &one, device, type, 1, device + 2, type, 2, &one,
                 device + 4, type, 1, compute, CUBLAS_GEMM_DEFAULT);
    cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
    printf("%g\n", values[4]);
}

CASE(general_products) {
    general_product<double>(CUDA_R_64F, CUBLAS_COMPUTE_64F);
    general_product<float>(CUDA_R_32F, fixed ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_32F_FAST_16BF);
}

CASE(host_vector) {
    Blas b;
    cublasSscal(b.handle, 32, &b.one, fixed ? b.a.device : b.a.host, 1); // at: host_vector
}
