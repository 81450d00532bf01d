// What the microbenchmarks share. Each prints lines of a name and a figure.
#ifndef BENCH_CARD_MEASURE_CUH
#define BENCH_CARD_MEASURE_CUH

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr size_t KIB = 1 << 10, MIB = 1 << 20;

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

inline void report(const std::string &name, double figure) {
    printf("%-44s %.4g\n", name.c_str(), figure);
    fflush(stdout);
}

inline double median(std::vector<double> figures) {
    std::sort(figures.begin(), figures.end());
    return figures[figures.size() / 2];
}

template <typename T> T *device_array(size_t count) {
    T *array;
    check(cudaMalloc(&array, count * sizeof(T)));
    check(cudaMemset(array, 1, count * sizeof(T)));
    return array;
}

inline int multiprocessors() {
    int count;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

static __global__ void spin(long long cycles) {
    const long long start = clock64();
    while (clock64() - start < cycles) {
    }
}

static __global__ void nothing() {}

__device__ inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x9E3779B1U;
    x = (x ^ x >> 15) * 0x85EBCA6BU;
    return x ^ x >> 13;
}

// Uses every word of a value, so that the compiler loads them all.
__device__ inline int fold(int value) {
    return value;
}
__device__ inline int fold(int2 value) {
    return value.x ^ value.y;
}
__device__ inline int fold(int4 value) {
    return value.x ^ value.y ^ value.z ^ value.w;
}

// The median time between two events. The work is queued behind a kernel that spins, so that the
// card never waits for the host.
template <typename Prepare, typename Work> double between_events(Prepare prepare, Work work) {
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    std::vector<double> microseconds;
    for (int i = 0; i < 7; i++) {
        prepare();
        spin<<<1, 1>>>(1000000);
        check(cudaEventRecord(start));
        work();
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaGetLastError());
        float milliseconds;
        check(cudaEventElapsedTime(&milliseconds, start, stop));
        microseconds.push_back(milliseconds * 1e3);
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    return median(microseconds);
}

// Over and above what an empty kernel takes.
template <typename Prepare, typename Work> double microseconds(Prepare prepare, Work work) {
    static const double empty = between_events([] {}, [] { nothing<<<1, 1>>>(); });
    return between_events(prepare, work) - empty;
}

template <typename Work> double microseconds(Work work) {
    return microseconds([] {}, work);
}

inline double cycles_per_microsecond() {
    static const double rate = 2e7 / microseconds([] { spin<<<1, 1>>>(20000000); });
    return rate;
}

template <typename Work> double cycles(Work work) {
    return microseconds(work) * cycles_per_microsecond();
}

// A full card: every multiprocessor holds all the warps that it can.
constexpr int THREADS = 256, WARPS_EACH = 64;

inline int full_grid() {
    return multiprocessors() * WARPS_EACH * 32 / THREADS;
}

#endif
