// Streams, events and host functions: right programs draw no race, and bad calls their codes.
// may find: api
#include "show.cuh"
#include <thread>
#include <vector>

__global__ void add(int *values, int amount) {
    values[threadIdx.x] += amount;
}

struct Fixture {
    cudaStream_t a, b;
    cudaEvent_t event;
    int *data = on_device<int>(8), *pinned;

    explicit Fixture(unsigned flags) {
        cudaStreamCreateWithFlags(&a, flags);
        cudaStreamCreateWithFlags(&b, flags);
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
        cudaMallocHost(&pinned, 32);
        memset(pinned, 0, 32);
    }
    void b_waits_for_a() const {
        cudaEventRecord(event, a);
        cudaStreamWaitEvent(b, event);
    }
};

static void default_stream_orders_others() {
    Fixture f(cudaStreamDefault);
    add<<<1, 8, 0, f.a>>>(f.data, 1);
    add<<<1, 8>>>(f.data, 10);
    add<<<1, 8, 0, f.b>>>(f.data, 100);
    cudaMemcpyAsync(f.pinned, f.data, 32, cudaMemcpyDeviceToHost, f.b);
    cudaStreamSynchronize(0);
    VALUE(f.pinned[7]);
}

static void every_way_to_wait() {
    Fixture f(cudaStreamNonBlocking);
    for (int way = 0; way < 5; way++) {
        add<<<1, 8, 0, f.a>>>(f.data, 1);
        f.b_waits_for_a();
        cudaMemcpyAsync(f.pinned, f.data, 32, cudaMemcpyDeviceToHost, f.b);
        cudaEventRecord(f.event, f.b);
        if (way == 0)
            cudaStreamSynchronize(f.b);
        if (way == 1)
            cudaEventSynchronize(f.event);
        if (way == 2)
            cudaDeviceSynchronize();
        while (way == 3 && cudaStreamQuery(f.b) == cudaErrorNotReady)
            ;
        while (way == 4 && cudaEventQuery(f.event) == cudaErrorNotReady)
            ;
        VALUE(f.pinned[7]);
    }
}

static void device_work_sees_copies_to_pinned_memory() {
    Fixture f(cudaStreamNonBlocking);
    add<<<1, 8, 0, f.a>>>(f.data, 5);
    cudaMemcpyAsync(f.pinned, f.data, 16, cudaMemcpyDeviceToHost, f.a);
    cudaMemsetAsync(f.data, 0, 32, f.a);
    cudaMemcpyAsync(f.data + 2, f.pinned, 32 - 8, cudaMemcpyHostToDevice, f.a);
    cudaMemcpyAsync(f.pinned, f.data, 32, cudaMemcpyDeviceToHost, f.a);
    f.b_waits_for_a();
    add<<<1, 8, 0, f.b>>>(f.pinned, 1);
    cudaMemcpyAsync(f.pinned, f.data + 2, 4, cudaMemcpyDeviceToHost, f.b);
    cudaMemsetAsync(f.pinned, 0, 2, f.b);
    cudaStreamSynchronize(f.b);
    print_ints("round trip", f.pinned, 8);
}

static void host_functions() {
    Fixture f(cudaStreamNonBlocking);
    add<<<1, 8, 0, f.a>>>(f.data, 3);
    cudaMemcpyAsync(f.pinned, f.data, 32, cudaMemcpyDeviceToHost, f.a);
    cudaHostFn_t twice = [](void *values) { ((int *)values)[0] *= 2; };
    cudaStreamCallback_t mark = [](cudaStream_t, cudaError_t status, void *values) {
        ((int *)values)[1] = 50 + status;
    };
    SHOW(cudaLaunchHostFunc(f.a, twice, f.pinned));
    SHOW(cudaStreamAddCallback(f.a, mark, f.pinned, 0));
    cudaMemcpyAsync(f.data, f.pinned, 32, cudaMemcpyHostToDevice, f.a);
    cudaStreamSynchronize(f.a);
    print_ints("host functions", f.data, 8);
}

static void host_threads() {
    int *data = on_device<int>(32);
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; t++)
        threads.emplace_back([=] {
            for (int i = 0; i < 200; i++)
                add<<<1, 8, 0, cudaStreamPerThread>>>(data + 8 * t, t);
            cudaStreamSynchronize(cudaStreamPerThread);
            cudaSetDevice(99);
        });
    for (std::thread &thread : threads)
        thread.join();
    SHOW(cudaPeekAtLastError());
    print_ints("threads", data, 32);
}

static void stream_queries() {
    cudaStream_t stream;
    cudaStreamCaptureStatus capture;
    int least, greatest, priority;
    unsigned flags;
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    VALUE(least == 0 && greatest < 0);
    SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    SHOW(cudaStreamGetPriority(stream, &priority));
    VALUE(priority == greatest);
    SHOW(cudaStreamGetFlags(stream, &flags));
    VALUE(flags);
    SHOW(cudaStreamIsCapturing(stream, &capture));
    VALUE(capture);
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaStreamCreateWithFlags(&stream, 8));
    SHOW(cudaStreamCreate(nullptr));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamSynchronize(cudaStreamLegacy));
}

static void events() {
    cudaEvent_t start, stop, untimed;
    float milliseconds = -1;
    SHOW(cudaEventCreate(&start));
    SHOW(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
    SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(0, start));
    SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
    for (cudaEvent_t event : {start, untimed, stop})
        SHOW(cudaEventRecord(event));
    SHOW(cudaEventSynchronize(stop));
    SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
    VALUE(milliseconds >= 0);
    SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
    SHOW(cudaEventElapsedTime(nullptr, start, stop));
    SHOW(cudaEventDestroy(start));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    SHOW(cudaEventCreateWithFlags(&start, 64));
}

int main() {
    default_stream_orders_others();
    every_way_to_wait();
    device_work_sees_copies_to_pinned_memory();
    host_functions();
    host_threads();
    stream_queries();
    events();
}
