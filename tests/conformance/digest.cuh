// Prints results as one short digest each or, after --verbose, value by value.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

inline bool verbose;

inline void read_arguments(int argc, char **argv) {
    verbose = argc > 1 && strcmp(argv[1], "--verbose") == 0;
}

// FNV-1a.
inline uint32_t digest_of(const void *data, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ static_cast<const unsigned char *>(data)[i]) * 0x100000001b3;
    return uint32_t(hash ^ hash >> 32);
}

template <class T> void print_digest(const char *name, const T *values, size_t count) {
    static_assert(sizeof(T) <= sizeof(uint64_t));
    if (!verbose)
        printf("%s %08x\n", name, digest_of(values, count * sizeof(T)));
    for (size_t i = 0; verbose && i < count; i++) {
        unsigned long long bits = 0;
        memcpy(&bits, &values[i], sizeof(T));
        printf("%s [%zu] = %llx\n", name, i, bits);
    }
}

// SplitMix64: the same numbers on the host, on the device and with every compiler.
__host__ __device__ inline uint64_t random_bits(uint64_t seed) {
    uint64_t z = (seed + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

inline void wait_for_device() {
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        error = cudaDeviceSynchronize();
    if (error != cudaSuccess) {
        printf("%s\n", cudaGetErrorName(error));
        exit(1);
    }
}

// Zeroed memory that both sides can use; it converts to a pointer.
template <class T> class Buffer {
  public:
    explicit Buffer(size_t count) : count(count) {
        cudaMallocManaged(&data, count * sizeof(T));
        memset(static_cast<void *>(data), 0, count * sizeof(T));
    }
    template <class Function> Buffer(size_t count, Function value_at) : Buffer(count) {
        for (size_t i = 0; i < count; i++)
            data[i] = value_at(i);
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() {
        cudaFree(data);
    }
    operator T *() const {
        return data;
    }
    void print(const char *name) const {
        wait_for_device();
        print_digest(name, data, count);
    }

    const size_t count;

  private:
    T *data = nullptr;
};
