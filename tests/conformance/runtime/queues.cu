// Right programs in which the host and the device wait for each other, or work side by side.
// may find: api
#include "show.cuh"
#include <atomic>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>
#include <unistd.h>
#include <vector>

template <class T> static T *pinned(size_t count) {
    T *values;
    cudaHostAlloc(&values, count * sizeof(T), cudaHostAllocMapped);
    memset(values, 0, count * sizeof(T));
    return values;
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

__global__ void put(int *values, int value) {
    values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void hold(volatile int *go) {
    while (!*go)
        continue;
}

__global__ void release(volatile int *go) {
    *go = 1;
}

// Doubles each number that the host hands over, and hands it back.
__global__ void serve(volatile int *asked, volatile int *answered, int *value, int rounds) {
    for (int round = 1; round <= rounds; round++) {
        while (*asked != round)
            continue;
        __threadfence_system();
        *value *= 2;
        __threadfence_system();
        *answered = round;
    }
}

__global__ void count_until(volatile int *stop, volatile int *started, int *laps) {
    *started = 1;
    do
        ++*laps;
    while (!*stop);
}

static void a_host_function_takes_the_callers_lock() {
    static std::mutex mutex;
    static std::condition_variable changed;
    static bool done;
    cudaStream_t stream = new_stream();
    int *device = on_device<int>(1), *host = pinned<int>(1);
    std::unique_lock<std::mutex> held(mutex);
    put<<<1, 1, 0, stream>>>(device, 5);
    cudaMemcpyAsync(host, device, sizeof(int), cudaMemcpyDeviceToHost, stream);
    cudaHostFn_t finished = [](void *) {
        std::lock_guard<std::mutex> guard(mutex);
        done = true;
        changed.notify_one();
    };
    cudaLaunchHostFunc(stream, finished, nullptr);
    changed.wait(held, [] { return done; });
    held.unlock();
    VALUE(*host);
    SHOW(cudaStreamSynchronize(stream));
}

static void the_host_spins_for_a_host_function() {
    std::atomic<int> calls{0};
    cudaStream_t stream = new_stream();
    for (int round = 1; round <= 20; round++) {
        cudaLaunchHostFunc(
            stream, [](void *count) { ++*(std::atomic<int> *)count; }, &calls);
        while (calls != round)
            continue;
    }
    VALUE(calls);
}

static void a_host_function_holds_up_a_copy() {
    std::atomic<bool> filled{false};
    cudaStream_t stream = new_stream();
    int *device = on_device<int>(1), *host = pinned<int>(1);
    cudaHostFn_t gate = [](void *open) {
        while (!*(std::atomic<bool> *)open)
            std::this_thread::yield();
    };
    cudaLaunchHostFunc(stream, gate, &filled);
    cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice, stream);
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaStreamQuery(stream));
    *host = 11;
    filled = true;
    SHOW(cudaStreamSynchronize(stream));
    print_ints("held up", device, 1);
}

static void a_kernel_waits_for_the_host(int *go) {
    cudaStream_t stream = new_stream();
    cudaEvent_t start, stop;
    float milliseconds = -1;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start, stream);
    hold<<<1, 1, 0, stream>>>(go);
    cudaEventRecord(stop, stream);
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaEventQuery(stop));
    SHOW(cudaEventQuery(stop));
    SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
    VALUE(milliseconds);
    *(volatile int *)go = 1;
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaEventQuery(stop));
    SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
}

static void registered_memory_holds_a_flag() {
    int on_the_stack[4] = {};
    SHOW(cudaHostRegister(on_the_stack, sizeof on_the_stack, cudaHostRegisterMapped));
    a_kernel_waits_for_the_host(on_the_stack);
    SHOW(cudaHostUnregister(on_the_stack));
    VALUE(on_the_stack[0]);
}

static void the_two_take_turns() {
    int *shared = pinned<int>(3);
    volatile int *asked = shared, *answered = shared + 1;
    int total = 0;
    serve<<<1, 1, 0, new_stream()>>>(asked, answered, shared + 2, 50);
    for (int round = 1; round <= 50; round++) {
        shared[2] = round;
        std::atomic_thread_fence(std::memory_order_seq_cst);
        *asked = round;
        while (*answered != round)
            continue;
        std::atomic_thread_fence(std::memory_order_seq_cst);
        total += shared[2];
    }
    VALUE(total);
    SHOW(cudaDeviceSynchronize());
}

static void a_busy_kernel_is_stopped_by_another_thread() {
    volatile int *stop = pinned<int>(1), *started = pinned<int>(1);
    int *laps = on_device<int>(1), counted;
    count_until<<<1, 1>>>(stop, started, laps);
    std::thread stopper([=] {
        while (!*started)
            continue;
        *stop = 1;
    });
    SHOW(cudaMemcpy(&counted, laps, sizeof counted, cudaMemcpyDeviceToHost));
    stopper.join();
    VALUE(counted > 0);
}

static void other_streams_release_a_kernel() {
    int *go = on_device<int>(3), one = 1;
    cudaStream_t waiting = new_stream(), other = new_stream();
    // A card loads a kernel at its first launch, which would wait for the one that is running.
    release<<<1, 1>>>(go + 2);
    cudaDeviceSynchronize();
    hold<<<1, 1, 0, waiting>>>(go);
    release<<<1, 1, 0, other>>>(go);
    SHOW(cudaStreamSynchronize(waiting));
    hold<<<1, 1, 0, waiting>>>(go + 1);
    cudaMemcpyAsync(go + 1, &one, sizeof one, cudaMemcpyHostToDevice, other);
    SHOW(cudaDeviceSynchronize());
}

static void freeing_other_memory_does_no_harm() {
    int *device = on_device<int>(1), *scratch = on_device<int>(1), *host = pinned<int>(1);
    cudaStream_t stream = new_stream();
    put<<<1, 1, 0, stream>>>(device, 7);
    cudaMemcpyAsync(host, device, sizeof(int), cudaMemcpyDeviceToHost, stream);
    cudaFree(scratch);
    cudaStreamSynchronize(stream);
    VALUE(*host);
}

// The pieces share pages, and are filled in each of the ways that reach memory differently.
static void pieces_are_filled_while_others_are_copied() {
    const int PIECE = 1500, PIECES = 5, BYTES = PIECE * sizeof(int);
    int *host = pinned<int>(PIECE * PIECES), *device = on_device<int>(PIECE * PIECES);
    std::vector<int> threes(PIECE, 3);
    FILE *file = tmpfile();
    fwrite(threes.data(), 1, BYTES, file);
    rewind(file);
    cudaStream_t stream = new_stream();
    for (int piece = 0; piece < PIECES; piece++) {
        int *start = host + piece * PIECE;
        for (int i = 0; piece < 2 && i < PIECE; i++)
            start[i] = piece + 1;
        if (piece == 2)
            memcpy(start, threes.data(), BYTES);
        if (piece == 3)
            VALUE(fread(start, 1, BYTES, file));
        if (piece == 4)
            VALUE(pread(fileno(file), start, BYTES, 0));
        cudaMemcpyAsync(device + piece * PIECE, start, BYTES, cudaMemcpyHostToDevice, stream);
    }
    cudaStreamSynchronize(stream);
    for (int piece = 0; piece < PIECES; piece++)
        print_ints("piece", device + piece * PIECE + PIECE - 1, 1);
}

static void one_half_is_written_out_while_the_other_arrives() {
    const int HALF = 5120 + 32;
    int *managed;
    cudaMallocManaged(&managed, 2 * HALF * sizeof(int));
    cudaStream_t first = new_stream(), second = new_stream();
    put<<<HALF / 32, 32, 0, first>>>(managed, 1);
    put<<<HALF / 32, 32, 0, second>>>(managed + HALF, 2);
    cudaStreamSynchronize(first);
    std::ofstream nowhere("/dev/null", std::ios::binary);
    VALUE(nowhere.write((char *)managed, HALF * sizeof(int)).flush().good());
    VALUE(managed[HALF - 1]);
    cudaStreamSynchronize(second);
    VALUE(managed[HALF]);
}

static void registered_neighbours_keep_their_contents() {
    std::vector<int> values(6000, 4);
    int *first = values.data() + 1, *second = first + 2560;
    SHOW(cudaHostRegister(first, 2560 * sizeof(int), 0));
    put<<<10, 256>>>(first, 8);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaHostUnregister(first));
    SHOW(cudaHostRegister(second, 2560 * sizeof(int), 0));
    put<<<10, 256>>>(second, 9);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaHostUnregister(second));
    printf("%d %d %d %d %d\n", values[0], first[0], second[-1], second[2559], second[2560]);
}

int main() {
    a_host_function_takes_the_callers_lock();
    the_host_spins_for_a_host_function();
    a_host_function_holds_up_a_copy();
    a_kernel_waits_for_the_host(pinned<int>(1));
    registered_memory_holds_a_flag();
    the_two_take_turns();
    a_busy_kernel_is_stopped_by_another_thread();
    other_streams_release_a_kernel();
    freeing_other_memory_does_no_harm();
    pieces_are_filled_while_others_are_copied();
    one_half_is_written_out_while_the_other_arrives();
    registered_neighbours_keep_their_contents();
}
