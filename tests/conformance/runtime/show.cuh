// Prints what runtime calls return, each beside its own source text.
#pragma once

#include "../digest.cuh"
#include <initializer_list>

// Also prints the last error where it is not the call's own, and clears it.
inline void show(const char *text, cudaError_t returned) {
    cudaError_t last = cudaGetLastError();
    printf("%s: %s", text, cudaGetErrorName(returned));
    if (last != returned)
        printf(", then %s", cudaGetErrorName(last));
    printf("\n");
    fflush(stdout);
}

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

template <class T> T *on_device(size_t count) {
    T *data;
    cudaMalloc(&data, count * sizeof(T));
    cudaMemset(data, 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return data;
}

inline void print_ints(const char *name, const int *anywhere, int count) {
    int values[64];
    cudaMemcpy(values, anywhere, count * sizeof(int), cudaMemcpyDefault);
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(" %d", values[i]);
    printf("\n");
}
