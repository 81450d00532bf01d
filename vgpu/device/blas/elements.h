// The values of elements of any of cuBLAS's types.
#ifndef VGPU_DEVICE_BLAS_ELEMENTS_H
#define VGPU_DEVICE_BLAS_ELEMENTS_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

#include "protocol/blas_types.h"

static inline bool vgpu_is_complex(uint32_t type) {
    return type == CUDA_C_32F || type == CUDA_C_64F;
}

double complex vgpu_blas_get(uint32_t type, const void *values, size_t index);

// Rounds to the nearest; an integer saturates.
void vgpu_blas_set(uint32_t type, void *values, size_t index, double complex value);

double vgpu_rounded_to_tf32(double value);

#endif
