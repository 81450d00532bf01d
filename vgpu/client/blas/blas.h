// What the cuBLAS calls share. The device does the arithmetic; a handle's settings are kept here.
#ifndef VGPU_CLIENT_BLAS_H
#define VGPU_CLIENT_BLAS_H

#include "client/core/requests.h"
#include "protocol/blas_types.h"

typedef struct {
    cudaStream_t stream;
    int scalars_on_device;
    int math_mode, atomics_mode;
} vgpu_blas_settings;

// NULL for a handle that was never created, or has been destroyed.
vgpu_blas_settings *vgpu_blas_settings_of(const void *handle);

// Runs a routine whose scalars are of this type, in the handle's stream and pointer mode.
vgpu_blas_status vgpu_call_blas(const void *handle, cudaDataType type,
                                vgpu_blas_arguments arguments);

// Adds an `api` finding that the condition does not hold, and returns BLAS_INVALID_VALUE.
vgpu_blas_status vgpu_blas_fail(const char *condition);

#define BLAS_REQUIRE(condition)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return vgpu_blas_fail(#condition);                                                     \
    } while (0)

#endif
