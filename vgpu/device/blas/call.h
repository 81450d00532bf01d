// What every cuBLAS routine shares. One function serves both precisions, through untyped pointers.
#ifndef VGPU_DEVICE_BLAS_CALL_H
#define VGPU_DEVICE_BLAS_CALL_H

#include "device/blas/cblas.h"
#include "device/blas/elements.h"
#include "device/libraries/call.h"

// A routine while it runs.
typedef struct {
    vgpu_library_call library;
    const vgpu_blas_arguments *arguments;
    size_t element; // of arguments->type
} vgpu_blas_call;

typedef struct {
    // When the call is made. It must leave no argument that OpenBLAS would refuse. May be NULL.
    vgpu_blas_status (*check)(vgpu_device *device, const vgpu_blas_arguments *arguments);
    // In the stream. Returns the floating-point operations.
    uint64_t (*run)(vgpu_blas_call *call);
    bool has_result;
} vgpu_blas_definition;

extern const vgpu_blas_definition vgpu_axpy, vgpu_scal, vgpu_vector_copy, vgpu_dot, vgpu_nrm2,
    vgpu_asum, vgpu_amax, vgpu_gemv, vgpu_ger, vgpu_gemm, vgpu_geam;

#define CBLAS(call, function, ...)                                                                 \
    ((call)->element == sizeof(float) ? (call)->library.device->cblas->s##function(__VA_ARGS__)    \
                                      : (call)->library.device->cblas->d##function(__VA_ARGS__))

// Adds an `api` finding that the condition does not hold, and returns BLAS_INVALID_VALUE.
vgpu_blas_status vgpu_blas_refuse(vgpu_device *device, const char *condition);

typedef struct {
    int rows, columns;
    int64_t leading; // elements from one column to the next
} vgpu_blas_shape;

// How a matrix is stored, given its shape after its operation.
vgpu_blas_shape vgpu_stored_shape(vgpu_blas_operand matrix, int rows, int columns);

uint64_t vgpu_run_gemm(vgpu_blas_call *call);

// Checks and observes an operand, and returns its bytes; NULL if it is empty or unusable.
void *vgpu_blas_elements(vgpu_blas_call *call, const char *name, uint64_t start,
                         vgpu_blas_shape shape, size_t element, vgpu_buffer_use use);
void *vgpu_blas_matrix(vgpu_blas_call *call, const char *name, uint64_t start,
                       vgpu_blas_shape shape, vgpu_buffer_use use);
void *vgpu_blas_vector(vgpu_blas_call *call, const char *name, vgpu_blas_operand vector, int length,
                       vgpu_buffer_use use);

// These follow the handle's pointer mode.
double complex vgpu_blas_read_complex(vgpu_blas_call *call, const char *name,
                                      vgpu_blas_scalar scalar);
double vgpu_blas_read_scalar(vgpu_blas_call *call, const char *name, vgpu_blas_scalar scalar);
void vgpu_blas_give_result(vgpu_blas_call *call, const void *value, size_t size);

#endif
