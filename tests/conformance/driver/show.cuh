// Prints what driver calls return, each beside its own source text.
#pragma once

#include "../runtime/show.cuh"
#include <cuda.h>

// A driver call leaves the runtime's last error alone.
inline void show(const char *text, CUresult returned) {
    const char *name = "?";
    cuGetErrorName(returned, &name);
    printf("%s: %s\n", text, name);
    fflush(stdout);
}

// cuCtxCreate has one more parameter since CUDA 13.
inline CUresult create_context(CUcontext *context, unsigned flags = 0, CUdevice device = 0) {
#if CUDA_VERSION >= 13000
    return cuCtxCreate(context, nullptr, flags, device);
#else
    return cuCtxCreate(context, flags, device);
#endif
}

inline void print_ints(const char *name, CUdeviceptr address, int count) {
    int values[64];
    cuMemcpyDtoH(values, address, count * sizeof(int));
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(" %d", values[i]);
    printf("\n");
}
