// Missing waits, each with its corrected twin: `waits NAME` or `waits NAME fixed`. The comments
// `at: NAME` and `and: NAME` mark the lines that the finding must name.
#include "../runtime/cases.cuh"
#include <csignal>
#include <cublas_v2.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

__global__ void put(int *values) {
    values[threadIdx.x] = 1; // and: mapped managed late free_async fwrite sparse after_flag
}

__global__ void take(const int *values, int *sum) {
    *sum = values[threadIdx.x]; // and: changed_input
}

__global__ void peek(const int *value, int *seen) {
    *seen = *value; // at: pageable per_thread malloc_async
}

__global__ void count(int *total) {
    atomicAdd(total, 1); // and: device_atomic
}

__global__ void count_for_host(int *total) {
    atomicAdd_system(total, 1);
}

__global__ void signal_done(volatile int *flag) {
    __threadfence_system();
    *flag = 1;
}

// cudaDeviceReset frees everything, so that no case has leaks.
struct Memory {
    enum { COUNT = 1 << 18, BYTES = COUNT * sizeof(int) };
    int *device, *pinned, *managed;
    cudaStream_t stream, other;
    Memory() {
        cudaMalloc(&device, BYTES);
        cudaMemset(device, 1, BYTES);
        cudaHostAlloc(&pinned, BYTES, cudaHostAllocMapped);
        cudaMallocManaged(&managed, BYTES);
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
        cudaDeviceSynchronize();
    }
    ~Memory() {
        cudaDeviceReset();
    }
    void wait(bool fixed) const {
        cudaStreamSynchronize(fixed ? stream : other);
    }
};

CASE(mapped) {
    Memory m;
    put<<<1, 1>>>(m.pinned);
    if (fixed)
        cudaDeviceSynchronize();
    printf("%d\n", *(volatile int *)m.pinned); // at: mapped
}

CASE(managed) {
    Memory m;
    put<<<1, 1, 0, m.stream>>>(m.managed);
    m.wait(fixed);
    printf("%d\n", *m.managed); // at: managed
}

CASE(late) {
    Memory m;
    for (int round = 0; round < 1000; round++) {
        put<<<1, 1, 0, m.stream>>>(m.managed);
        m.wait(fixed || round < 999);
        m.managed[0]++; // at: late
    }
}

// Hundreds of innocent accesses to the page come first.
CASE(sparse) {
    Memory m;
    put<<<1, 1, 0, m.stream>>>(m.managed + 700);
    for (int i = 0; i < (fixed ? 700 : 701); i++)
        m.managed[i] = i; // at: sparse
}

CASE(changed_input) {
    Memory m;
    take<<<1, 1, 0, m.stream>>>(m.managed, m.device);
    printf("%d\n", m.managed[0]);
    m.managed[fixed ? 1 : 0] = 2; // at: changed_input
}

CASE(device_atomic) {
    Memory m;
    (fixed ? count_for_host : count)<<<1, 1, 0, m.stream>>>(m.managed);
    while (*(volatile int *)m.managed != 1) // at: device_atomic
        continue;
}

CASE(after_flag) {
    Memory m;
    if (fixed)
        put<<<1, 1, 0, m.stream>>>(m.pinned + 1);
    signal_done<<<1, 1, 0, m.stream>>>(m.pinned);
    if (!fixed)
        put<<<1, 1, 0, m.stream>>>(m.pinned + 1);
    while (!*(volatile int *)m.pinned)
        continue;
    printf("%d\n", m.pinned[1]); // at: after_flag
}

CASE(fwrite) {
    Memory m;
    put<<<1, 1, 0, m.stream>>>(m.managed + 5000);
    m.wait(fixed);
    printf("%zu\n", fwrite(m.managed, 4, 8192, tmpfile())); // at: fwrite
}

CASE(other_streams_piece) {
    Memory m;
    const auto way = cudaMemcpyDeviceToHost;
    cudaMemcpyAsync(m.pinned, m.device, 512, way, m.other);
    cudaMemcpyAsync(m.pinned + 128, m.device, 512, way, m.stream); // at: other_streams_piece
    cudaStreamSynchronize(m.other);
    m.wait(fixed);
    int sum = 0;
    for (int i = 0; i < 256; i++)
        sum += m.pinned[i] != 0; // and: other_streams_piece
    printf("%d\n", sum);
}

CASE(earliest_of_many) {
    Memory m;
    const auto way = cudaMemcpyDeviceToHost;
    cudaMemcpyAsync(m.pinned, m.device, 4, way, m.stream); // at: earliest_of_many
    for (int i = 1; i < 500; i++)
        cudaMemcpyAsync(m.pinned + 64 * i, m.device, 4, way, m.other);
    cudaStreamSynchronize(m.other);
    m.wait(fixed);
    printf("%d\n", *m.pinned); // and: earliest_of_many
}

CASE(column) {
    Memory m;
    cudaMemcpy2DAsync(m.pinned, 64, m.device, 4, 4, 8, cudaMemcpyDefault, m.stream); // at: column
    printf("%d\n", m.pinned[fixed ? 33 : 32]);                                       // and: column
}

CASE(polled_copy) {
    Memory m;
    cudaMemcpyAsync(m.pinned, m.device, 4, cudaMemcpyDeviceToHost, m.stream); // at: polled_copy
    m.wait(fixed);
    while (!*(volatile int *)m.pinned) // and: polled_copy
        continue;
}

CASE(host_function) {
    Memory m;
    cudaMemcpyAsync(m.pinned, m.device, 4, cudaMemcpyDeviceToHost, m.stream); // at: host_function
    cudaLaunchHostFunc(
        m.stream, [](void *) {}, nullptr);
    m.wait(fixed);
    printf("%d\n", *(volatile int *)m.pinned); // and: host_function
}

CASE(registered) {
    std::vector<int> values(1 << 14);
    int *host = values.data();
    Memory m;
    cudaHostRegister(host, 1 << 16, 0);
    cudaMemcpyAsync(m.device, host, 1 << 16, cudaMemcpyDefault, m.stream); // at: registered
    m.wait(fixed);
    memset(host, 1, 1 << 16); // and: registered
}

CASE(fill) {
    Memory m;
    cudaMemsetAsync(m.managed, 0, 64, m.stream); // at: fill
    m.wait(fixed);
    m.managed[3] = 1; // and: fill
}

CASE(library) {
    Memory m;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetStream(handle, m.stream);
    cublasScopy(handle, 4, (float *)m.device, 1, (float *)m.managed, 1); // at: library
    m.wait(fixed);
    printf("%d\n", m.managed[2]); // and: library
}

CASE(pageable) {
    Memory m;
    std::vector<int> values(fixed ? 1 << 14 : (1 << 14) + 1);
    cudaMemcpy(m.device, values.data(), 4 * values.size(), cudaMemcpyDefault); // and: pageable
    void *spare; // an allocation is no wait, as a card shows
    cudaMalloc(&spare, 16);
    peek<<<1, 1, 0, m.stream>>>(m.device + values.size() - 1, m.managed);
    cudaFree(spare);
}

CASE(free_async) {
    Memory m;
    int *pool;
    cudaMallocAsync(&pool, 4, m.stream);
    cudaStreamSynchronize(m.stream);
    put<<<1, 1, 0, m.stream>>>(pool);
    cudaFreeAsync(pool, fixed ? m.stream : m.other); // at: free_async
}

CASE(malloc_async) {
    Memory m;
    int *pool;
    cudaMallocAsync(&pool, 4, m.stream); // and: malloc_async
    peek<<<1, 1, 0, fixed ? m.stream : m.other>>>(m.device, pool);
}

// With the legacy default stream, the second thread's launch would wait for the first's fill.
CASE(per_thread) {
    Memory m;
    cudaMemsetAsync(m.device, 0, 4); // and: per_thread
    std::thread([&] {
        peek<<<1, 1, 0, fixed ? cudaStreamLegacy : 0>>>(m.device, m.managed);
    }).join();
}

CASE(elapsed) {
    Memory m;
    cudaEvent_t start, stop;
    float milliseconds = -1;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    put<<<1, 1>>>(m.device);
    cudaEventRecord(stop);
    if (fixed)
        cudaEventSynchronize(stop);
    cudaError_t status = cudaEventElapsedTime(&milliseconds, start, stop); // at: elapsed
    printf("%s %s\n", cudaGetErrorName(status), milliseconds < 0 ? "unset" : "set");
}

CASE(wait_in_host_function) {
    Memory m;
    cudaHostFn_t waits = [](void *) { cudaDeviceSynchronize(); }; // at: wait_in_host_function
    cudaHostFn_t returns = [](void *) {};
    cudaLaunchHostFunc(m.stream, fixed ? returns : waits, nullptr);
}

// The rest have no twins.
CASE(queries) {
    Memory m;
    put<<<1, 1, 0, m.stream>>>(m.device);
    int not_ready = 0;
    while (cudaStreamQuery(m.stream) == cudaErrorNotReady)
        not_ready++;
    printf("%d %d %d\n", not_ready, cudaStreamQuery(m.stream), cudaStreamQuery(m.other));
}

__global__ void hold(volatile int *go) {
    // clang-format off
    while (!*go) {} // at: deadlock
    // clang-format on
}

CASE(deadlock) {
    Memory m;
    hold<<<1, 1>>>(m.pinned);
    if (fixed)
        *(volatile int *)m.pinned = 1;
    cudaDeviceSynchronize();
    *(volatile int *)m.pinned = 1;
}

static volatile int *flag_for_handler;

CASE(released_by_a_signal) {
    Memory m;
    flag_for_handler = m.pinned;
    signal(SIGALRM, [](int) { *flag_for_handler = 1; });
    hold<<<1, 1>>>(m.pinned);
    ualarm(50000, 0);
    cudaDeviceSynchronize();
    puts("released");
}

__global__ void count_for_ever(unsigned long long *total) {
    for (unsigned long long lap = 0; lap < 1ULL << 60; lap++)
        *total = *total * 3 + lap;
}

CASE(slow) {
    unsigned long long *total;
    cudaMalloc(&total, 8);
    cudaMemset(total, 0, 8);
    count_for_ever<<<1, 1>>>(total);
    puts("launched");
    fflush(stdout);
    cudaDeviceSynchronize();
}

CASE(forks_first) {
    bool is_child = fork() == 0;
    int *device;
    printf("%d\n", cudaMalloc(&device, 4));
    cudaFree(device);
    if (!is_child)
        wait(nullptr);
}

CASE(forks_later) {
    Memory m;
    if (fork() == 0) {
        printf("%s\n", cudaGetErrorName(cudaMemset(m.device, 0, 4)));
        exit(0);
    }
    while (wait(nullptr) > 0)
        continue;
    printf("%s\n", cudaGetErrorName(cudaMemset(m.device, 0, 4)));
}
