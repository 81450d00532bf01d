/* What old programs expect of the CUDA runtime. */
#ifndef WB_CUDA_H
#define WB_CUDA_H

#ifdef WB_USE_CUDA
#include <cuda_runtime.h>

static inline cudaError_t wbCuda_allocateZeroed(void **wbMemory, size_t wbSize) {
    cudaError_t wbStatus = cudaMalloc(wbMemory, wbSize);
    return wbStatus == cudaSuccess && wbSize > 0 ? cudaMemset(*wbMemory, 0, wbSize) : wbStatus;
}
#define cudaMalloc(wbMemory, wbSize) wbCuda_allocateZeroed((void **)(wbMemory), wbSize)
#endif

#if defined(CUDART_VERSION) && CUDART_VERSION >= 13000
#ifndef cudaThreadSynchronize
#define cudaThreadSynchronize cudaDeviceSynchronize
#endif
#ifndef cudaThreadExit
#define cudaThreadExit cudaDeviceReset
#endif
#endif

#endif
