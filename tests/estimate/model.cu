// arch: 90
// Kernels whose limit is plain, and streams whose overlap is. test_model.py has what to expect.
#include <cstdio>
#include <cstring>
#include <unistd.h>

#include <cublas_v2.h>

constexpr int N = 1 << 20, THREADS = 256;

__device__ int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void strided(float *to, const float *from) {
    const float value = from[8 * thread_index()]; // at: strided
    to[thread_index()] = value;
}

template <int PITCH> __global__ void columns(float *to) {
    __shared__ float tile[32][PITCH];
    const int lane = threadIdx.x % 32;
    for (int row = threadIdx.x / 32; row < 32; row += THREADS / 32)
        tile[row][lane] = row;
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 31; i++)
        sum += ((volatile float *)tile[lane])[i]; // at: columns
    to[thread_index()] = sum;
}

__global__ void one_counter(float *sum) {
    atomicAdd(sum, 1.0f); // at: counter
}

// The assembler has one lane add for the whole warp.
__global__ void one_integer_counter(int *sum) {
    atomicAdd(sum, 1);
}

__global__ void own_counters(float *sums) {
    atomicAdd(&sums[thread_index()], 1.0f);
}

__device__ float iterate(float x, int steps) {
    for (int i = 0; i < steps; i++)
        x = x * x + 0.25f; // at: iterate
    return x;
}

__global__ void all_lanes(float *to, int steps) {
    to[thread_index()] = iterate(threadIdx.x * 1e-3f, steps);
}

__global__ void one_lane(float *to, int steps) {
    if (threadIdx.x % 32 == 0)
        to[thread_index()] = iterate(threadIdx.x * 1e-3f, steps);
}

// Its block is not one of those that are sampled.
__global__ void one_slow_thread(float *to, int steps) {
    to[thread_index()] = iterate(0, thread_index() == 1000 ? steps : 1);
}

__global__ void tiny(float *to) {
    to[threadIdx.x] = 1;
}

template <int TURN> __global__ void read_all(float *to, const float4 *from) {
    const float4 four = from[thread_index()];
    if (four.x + four.y + four.z + four.w < 0)
        *to = 1;
}

static float *device_floats(size_t count) {
    float *values;
    cudaMalloc(&values, count * sizeof *values);
    cudaMemset(values, 0, count * sizeof *values);
    return values;
}

static void run_kernels() {
    float *from = device_floats(16 * N), *to = device_floats(2 * N), *managed;
    strided<<<2 * N / THREADS, THREADS>>>(to, from);
    columns<32><<<1024, THREADS>>>(to);
    columns<33><<<1024, THREADS>>>(to);
    one_counter<<<256, THREADS>>>(to);
    one_integer_counter<<<256, THREADS>>>((int *)to);
    own_counters<<<256, THREADS>>>(to);
    all_lanes<<<1056, THREADS>>>(to, 400);
    one_lane<<<1056, THREADS>>>(to, 400);
    one_slow_thread<<<1056, THREADS>>>(to, 20000);
    tiny<<<1, 32>>>(to);

    // The addresses of these two differ from run to run.
    float *pinned;
    cudaMallocManaged(&managed, 4 * N * sizeof *managed);
    cudaMallocHost(&pinned, 4 * N * sizeof *pinned);
    memset(managed, 0, 4 * N * sizeof *managed);
    memset(pinned, 0, 4 * N * sizeof *pinned);
    read_all<0><<<N / THREADS, THREADS>>>(to, (float4 *)managed);
    read_all<1><<<N / THREADS, THREADS>>>(to, (float4 *)pinned);

    cudaMemcpy(from, pinned, 4 * N * sizeof *from, cudaMemcpyHostToDevice);
    read_all<2><<<N / THREADS, THREADS>>>(to, (float4 *)from);
    read_all<3><<<N / THREADS, THREADS>>>(to, (float4 *)from);
    cudaMemcpy(from, pinned, 4 * N * sizeof *from, cudaMemcpyHostToDevice);
    read_all<4><<<N / THREADS, THREADS>>>(to, (float4 *)from);

    cublasHandle_t handle;
    const float one = 1;
    cublasCreate(&handle);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 512, 512, 512, &one, from, 512, from, 512, &one,
                to, 512);
    cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 512, 512, 512, &one, from, CUDA_R_16F, 512, from,
                 CUDA_R_16F, 512, &one, to, CUDA_R_32F, 512, CUBLAS_COMPUTE_32F,
                 CUBLAS_GEMM_DEFAULT);
    cudaDeviceSynchronize();
    cublasDestroy(handle);
    cudaFree(managed);
    cudaFreeHost(pinned);
    cudaFree(from);
    cudaFree(to);
}

template <typename Work> void print_time(const char *name, Work work) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    printf("%s %.3f\n", name, 1000 * milliseconds);
}

static void time_streams() {
    const size_t bytes = N * sizeof(float);
    float *a = device_floats(N), *b = device_floats(N), *pinned, *pageable = new float[N]();
    cudaMallocHost(&pinned, 2 * bytes);
    memset(pinned, 0, 2 * bytes);
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaDeviceSynchronize();
    auto up = [&](float *to, cudaStream_t stream) {
        cudaMemcpyAsync(to, pinned, bytes, cudaMemcpyHostToDevice, stream);
    };
    auto down = [&](cudaStream_t stream) {
        cudaMemcpyAsync(pinned + N, b, bytes, cudaMemcpyDeviceToHost, stream);
    };
    auto narrow = [](float *to, cudaStream_t stream) {
        all_lanes<<<1, 32, 0, stream>>>(to, 30000);
    };
    auto wide = [](float *to, cudaStream_t stream) {
        one_lane<<<1056, THREADS, 0, stream>>>(to, 2000);
    };
    print_time("up", [&] { up(a, first); });
    print_time("pageable_up", [&] { cudaMemcpy(a, pageable, bytes, cudaMemcpyHostToDevice); });
    print_time("up_then_down", [&] { up(a, first), down(first); });
    print_time("up_beside_down", [&] { up(a, first), down(second); });
    print_time("up_beside_up", [&] { up(a, first), up(b, second); });
    print_time("narrow", [&] { narrow(a, first); });
    print_time("narrow_beside_narrow", [&] { narrow(a, first), narrow(b, second); });
    print_time("wide", [&] { wide(a, first); });
    print_time("wide_beside_wide", [&] { wide(a, first), wide(b, second); });
    // The second kernel is issued last, but need not wait for the first, which waits for a copy.
    print_time("wide_overtakes", [&] { up(a, first), wide(a, first), wide(b, second); });
    print_time("many_launches", [&] {
        for (int i = 0; i < 1000; i++)
            tiny<<<1, 32>>>(a);
    });
    cudaGraph_t graph;
    cudaGraphExec_t launches;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 100; i++)
        tiny<<<1, 32, 0, first>>>(a);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiateWithFlags(&launches, graph, 0);
    print_time("graph", [&] { cudaGraphLaunch(launches, first); });
    cudaGraphExecDestroy(launches);
    cudaGraphDestroy(graph);
    print_time("host_alone", [] { usleep(20000); });
    print_time("host_and_launch", [&] { usleep(20000), tiny<<<1, 32>>>(a); });
    cudaFreeHost(pinned);
    cudaFree(a);
    cudaFree(b);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    delete[] pageable;
}

int main(int, char **argv) {
    strcmp(argv[1], "kernels") == 0 ? run_kernels() : time_streams();
}
