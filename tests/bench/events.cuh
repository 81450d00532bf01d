// Included before a solution, this times each of its launches with CUDA events as well.
// Link with --wrap for cudaLaunchKernel (CUDA 12) and __cudaLaunchKernel (CUDA 13).
#include <cstdio>

// Keeps the GPU busy while the launch is queued, so that the events leave out the host's delay.
__global__ void keepBusy(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;)
        ;
}

#if CUDART_VERSION >= 13000
#define WRAPPED(prefix) prefix##__cudaLaunchKernel
#else
#define WRAPPED(prefix) prefix##cudaLaunchKernel
#endif

extern "C" cudaError_t WRAPPED(__real_)(void *, dim3, dim3, void **, size_t, cudaStream_t);

extern "C" cudaError_t WRAPPED(__wrap_)(void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared, cudaStream_t stream) {
    static bool timing;
    if (timing)
        return WRAPPED(__real_)(kernel, grid, block, arguments, shared, stream);
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    timing = true;
    keepBusy<<<1, 1, 0, stream>>>(2000000);
    timing = false;
    cudaEventRecord(start, stream);
    cudaError_t status = WRAPPED(__real_)(kernel, grid, block, arguments, shared, stream);
    cudaEventRecord(stop, stream);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    fprintf(stderr, "%f\n", milliseconds);
    return status;
}
