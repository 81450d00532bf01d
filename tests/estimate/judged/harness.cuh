// Runs each kernel once. With a number as its argument, it runs them all that many times, and
// prints each one's job, name and median microseconds.
#ifndef TESTS_ESTIMATE_HARNESS_CUH
#define TESTS_ESTIMATE_HARNESS_CUH

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x9E3779B1U;
    x = (x ^ x >> 15) * 0x85EBCA6BU;
    return x ^ x >> 13;
}

// Device memory for one job. An input is uploaded, as a course's program would.
template <typename T> struct Array {
    T *values;
    explicit Array(size_t count) {
        check(cudaMalloc(&values, count * sizeof(T)));
    }
    template <typename Value> Array(size_t count, Value value_at) : Array(count) {
        std::vector<T> host(count);
        for (size_t i = 0; i < count; i++)
            host[i] = value_at(unsigned(i));
        check(cudaMemcpy(values, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }
    Array(const Array &) = delete;
    ~Array() {
        cudaFree(values);
    }
    operator T *() const {
        return values;
    }
};

inline float fraction(unsigned i) {
    return float(scramble(i) % 1024) / 1024;
}

inline bool is_timing;
inline std::map<std::string, std::vector<float>> times;

static __global__ void spin(long long cycles) {
    const long long start = clock64();
    while (clock64() - start < cycles) {
    }
}

// It is queued behind a kernel that spins, so that the card never waits for the host.
template <typename Launch> float microseconds_between_events(Launch launch) {
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    spin<<<1, 1>>>(400000);
    check(cudaEventRecord(start));
    launch();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    return 1000 * milliseconds;
}

template <typename Launch> void run(const std::string &name, Launch launch) {
    if (is_timing)
        times[name].push_back(microseconds_between_events(launch) -
                              microseconds_between_events([] {}));
    else
        launch();
    check(cudaGetLastError());
}

// Kernels with one job do the same work on the same data.
#define RUN(job, kernel, grid, block, ...)                                                         \
    run(job " " #kernel, [&] { kernel<<<grid, block>>>(__VA_ARGS__); })

void run_jobs();

int main(int argc, char **argv) {
    is_timing = argc > 1;
    for (int repeats = is_timing ? atoi(argv[1]) : 1; repeats > 0; repeats--)
        run_jobs();
    check(cudaDeviceSynchronize());
    for (auto &[name, all] : times) {
        std::sort(all.begin(), all.end());
        printf("%s %.1f\n", name.c_str(), all[all.size() / 2]);
    }
}

__device__ inline int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

#endif
