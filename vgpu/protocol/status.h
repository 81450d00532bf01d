// How a call ends, on either side. This takes CUDA's types but not its prototypes, which differ
// between toolkits.
#ifndef VGPU_PROTOCOL_STATUS_H
#define VGPU_PROTOCOL_STATUS_H

#include <driver_types.h>

#include "protocol/findings.h"

// The command has to wait for work that cannot finish yet, such as a kernel that polls or a host
// function. It has changed nothing: the client lets other threads go on, and sends it again.
#define VGPU_PENDING ((cudaError_t)0x7000)

#define TRY(attempt)                                                                               \
    do {                                                                                           \
        cudaError_t failure_ = (attempt);                                                          \
        if (failure_ != cudaSuccess)                                                               \
            return failure_;                                                                       \
    } while (0)

// A way to fail. It is a warning where right programs probe, or where only clean-up fails.
typedef struct {
    cudaError_t code;
    vgpu_severity severity;
    const char *cause;
} vgpu_failure;

// cuBLAS's statuses, declared here so that wb builds without cuBLAS.
typedef enum {
    BLAS_SUCCESS = 0,
    BLAS_NOT_INITIALIZED = 1,
    BLAS_INVALID_VALUE = 7,
    BLAS_MAPPING_ERROR = 11,
    BLAS_EXECUTION_FAILED = 13,
    BLAS_INTERNAL_ERROR = 14,
    BLAS_NOT_SUPPORTED = 15,
} vgpu_blas_status;

const char *vgpu_error_name(cudaError_t code);
const char *vgpu_error_text(cudaError_t code);

#endif
