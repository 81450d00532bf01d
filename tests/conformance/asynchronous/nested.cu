// Dynamic parallelism: launches from kernels, and the device runtime's streams, calls and errors.
// arch: 90
// flags: -rdc=true
// may find: api
#include "../runtime/show.cuh"

// Each step's digit shows where it came in the order.
__global__ void append(int *number, int digit) {
    *number = 10 * *number + digit;
}

__global__ void append_and_follow(int *number, int digit) {
    *number = 10 * *number + digit;
    append<<<1, 1>>>(number, digit + 1);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, digit + 2);
}

__global__ void add_up(int *numbers) {
    numbers[4] = numbers[0] + numbers[1] + numbers[2] + numbers[3];
}

__global__ void streams(int *numbers) {
    add_up<<<1, 1, 0, cudaStreamTailLaunch>>>(numbers);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(numbers + 4, 9);
    numbers[0] = 1;
    append_and_follow<<<1, 1>>>(numbers, 2);
    append<<<1, 1>>>(numbers, 5);
    append_and_follow<<<1, 1, 0, cudaStreamFireAndForget>>>(numbers + 1, 1);
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    append<<<1, 1, 0, first>>>(numbers + 2, 1);
    append_and_follow<<<1, 1, 0, first>>>(numbers + 2, 2);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done, 0);
    append<<<1, 1, 0, second>>>(numbers + 2, 5);
    append<<<1, 1, 0, cudaStreamPerThread>>>(numbers + 3, 1);
    append<<<1, 1, 0, cudaStreamPerThread>>>(numbers + 3, 2);
    cudaEventDestroy(done);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
}

struct Mixed {
    char letter;
    double wide;
    short few[3];
};

__global__ void take(char first, Mixed mixed, short third, long long fourth, int *out) {
    extern __shared__ int sized[];
    const unsigned t = threadIdx.x + blockDim.x * threadIdx.y;
    sized[t] = first + mixed.letter + int(mixed.wide) + mixed.few[t % 3] + third + (fourth >> 32);
    __syncthreads();
    out[6 * (blockIdx.x + gridDim.x * blockIdx.z) + t] += sized[5 - t];
}

// A child sees what its launcher's block wrote before a barrier.
__global__ void give(int *out) {
    out[threadIdx.x] = 100000 * threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 23)
        take<<<dim3(2, 1, 2), dim3(3, 2), 24>>>(1, {2, 30.5, {100, 200, 300}}, 4000, 7LL << 32,
                                                out);
}

__global__ void split(int *leaves, int first, int count) {
    if (count == 1) {
        leaves[first] += threadIdx.x ? 0 : first % 7;
        return;
    }
    const int half = count / 2, start = first + threadIdx.x * half;
    split<<<1, half == 1 ? 1 : 2, 0, cudaStreamFireAndForget>>>(leaves, start, half);
}

__global__ void descend(int *deepest, int depth) {
    *deepest = depth;
    if (depth < 40)
        descend<<<1, 1>>>(deepest, depth + 1);
}

__global__ void keep_and_free(int *heap, int *out) {
    for (int i = 0; i < 16; i++)
        out[i] = heap[i];
    cudaFree(heap);
}

__global__ void copies(int *out) {
    int *heap;
    cudaMalloc(&heap, 16 * sizeof(int));
    for (int i = 0; i < 16; i++)
        out[16 + i] = i, heap[i] = 0x01010101;
    cudaMemsetAsync(heap + 6, 0, sizeof(int));
    cudaMemcpyAsync(heap, out + 17, 3 * sizeof(int), cudaMemcpyDeviceToDevice);
    cudaMemsetAsync((char *)heap + 13, 0, 3);
    cudaMemcpy2DAsync(heap + 4, 12, out + 20, 16, 8, 2, cudaMemcpyDeviceToDevice);
    cudaMemset2DAsync(heap + 10, 8, 0, 4, 2);
    cudaMemcpy3DParms box = {};
    box.srcPtr = {out + 16, 8, 8, 2};
    box.srcPos = {4, 1, 1};
    box.dstPtr = {heap + 14, 4, 4, 1};
    box.extent = {4, 1, 2};
    box.kind = cudaMemcpyDeviceToDevice;
    cudaMemcpy3DAsync(&box);
    cudaMemset3DAsync({heap + 11, 4, 4, 2}, 0, {1, 1, 2});
    keep_and_free<<<1, 1>>>(heap, out);
}

// What <<< >>> does, by the calls that the programming guide gives for it.
__global__ void by_hand(int *number) {
    struct Parameters {
        int *number, digit;
    };
    void *buffer = cudaGetParameterBuffer(alignof(Parameters), sizeof(Parameters));
    *static_cast<Parameters *>(buffer) = {number, 7};
    cudaLaunchDevice((void *)append, buffer, 1, 1, 0, 0);
}

__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}

#define TRY(...)                                                                                   \
    {                                                                                              \
        const cudaError_t returned = (__VA_ARGS__);                                                \
        printf("%s: %s, then %d\n", #__VA_ARGS__, cudaGetErrorName(returned), cudaGetLastError()); \
    }
#define ASK(value, ...)                                                                            \
    TRY(__VA_ARGS__);                                                                              \
    printf("%lld\n", (long long)(value))

__global__ void errors(int *data) {
    TRY(nothing<<<0, 1>>>(), cudaPeekAtLastError());
    TRY(nothing<<<1, 1025>>>(), cudaPeekAtLastError());
    TRY(nothing<<<dim3(1, 65536), 1>>>(), cudaPeekAtLastError());
    TRY(nothing<<<1, 1, 49153>>>(), cudaPeekAtLastError());
    TRY(bounded<<<1, 65>>>(), cudaPeekAtLastError());
    TRY(nothing<<<1, 0>>>(), nothing<<<1, 1>>>(), cudaPeekAtLastError());
    cudaStream_t stream;
    cudaEvent_t event;
    TRY(cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
    TRY(cudaStreamCreateWithFlags(&stream, 8));
    TRY(cudaEventCreateWithFlags(&event, cudaEventDefault));
    TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    TRY(cudaStreamWaitEvent(0, event, 0));
    TRY(cudaEventRecord(event, cudaStreamTailLaunch));
    TRY(cudaEventRecord(event, cudaStreamFireAndForget));
    TRY(cudaEventRecord(event, 0));
    TRY(cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
    TRY(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
    TRY(cudaEventDestroy(event));
    TRY(cudaMemcpyAsync(data, data + 1, 4, cudaMemcpyHostToDevice));
    TRY(cudaMemcpyAsync(data + 2, data + 1, 4, cudaMemcpyDefault));
    TRY(cudaMemcpyAsync(data, data + 1, 0, cudaMemcpyDeviceToDevice));
    TRY(cudaMemsetAsync(data, 0, 4, cudaStreamTailLaunch));
    void *memory;
    TRY(cudaMalloc(&memory, 1 << 30));
    TRY(cudaMalloc(&memory, 0));
    TRY(cudaFree(nullptr));
    TRY(cudaStreamDestroy(0));
    TRY(cudaMemset2DAsync(data, 4, 0, 8, 2));
    TRY(cudaMemcpy2DAsync(data, 4, data + 8, 8, 8, 2, cudaMemcpyDeviceToDevice));
    int number = -1;
    size_t size = 0;
    cudaFuncAttributes attributes;
    cudaFuncCache cache;
    ASK(number, cudaGetDevice(&number));
    ASK(number, cudaGetDeviceCount(&number));
    ASK(number, cudaDeviceGetAttribute(&number, cudaDevAttrMaxThreadsPerBlock, 0));
    ASK(number, cudaDeviceGetAttribute(&number, cudaDevAttrComputeCapabilityMajor, 0));
    TRY(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 9));
    ASK(size, cudaDeviceGetLimit(&size, cudaLimitDevRuntimePendingLaunchCount));
    ASK(size, cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize));
    ASK(cache, cudaDeviceGetCacheConfig(&cache));
    ASK(number, cudaRuntimeGetVersion(&number));
    ASK(attributes.maxThreadsPerBlock, cudaFuncGetAttributes(&attributes, bounded));
    ASK(number, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 512, 0));
    printf("%s\n", cudaGetErrorString(cudaErrorInvalidValue));
}

// Tail launches cannot start before their parent ends, so all of them are pending at once.
__global__ void flood(int *results, int launches) {
    for (int i = 0; i < launches; i++) {
        nothing<<<1, 1, 0, cudaStreamTailLaunch>>>();
        const cudaError_t error = cudaGetLastError();
        results[0] += error == cudaSuccess;
        results[1] = error;
    }
}

int main() {
    int *out = on_device<int>(1024);
    const auto finish = [&](const char *name, int count) {
        print_ints(name, out, count);
        SHOW(cudaMemset(out, 0, 1024 * sizeof(int)));
    };
    streams<<<1, 1>>>(out);
    finish("streams", 5);
    give<<<1, 24>>>(out);
    finish("arguments", 24);
    split<<<1, 2>>>(out, 0, 512);
    finish("tree", 64);
    descend<<<1, 1>>>(out, 1);
    finish("depth", 1);
    copies<<<1, 1>>>(out);
    finish("copies", 16);
    by_hand<<<1, 1>>>(out);
    finish("by hand", 1);
    errors<<<1, 1>>>(out);
    SHOW(cudaDeviceSynchronize());
    flood<<<1, 1>>>(out, 2100);
    finish("flood", 2);
    SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
    flood<<<1, 1>>>(out, 2100);
    finish("flood", 2);
    cudaFree(out);
}
