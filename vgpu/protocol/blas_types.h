// The element types that cuBLAS's routines take, each given as a cudaDataType.
#ifndef VGPU_PROTOCOL_BLAS_TYPES_H
#define VGPU_PROTOCOL_BLAS_TYPES_H

#include <library_types.h>
#include <stddef.h>
#include <stdint.h>

// 0 for any other type.
static inline size_t vgpu_element_size(uint32_t type) {
    switch (type) {
    case CUDA_R_8I:
        return 1;
    case CUDA_R_16F:
    case CUDA_R_16BF:
        return 2;
    case CUDA_R_32I:
    case CUDA_R_32F:
        return 4;
    case CUDA_R_64F:
    case CUDA_C_32F:
        return 8;
    case CUDA_C_64F:
        return 16;
    default:
        return 0;
    }
}

#endif
