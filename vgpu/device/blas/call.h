// What every cuBLAS routine shares. One function serves both precisions, through untyped pointers.
#ifndef VGPU_DEVICE_BLAS_CALL_H
#define VGPU_DEVICE_BLAS_CALL_H

#include "device/blas/cblas.h"
#include "device/state.h"

// A routine while it runs.
typedef struct {
    vgpu_device *device;
    vgpu_work *work;
    const vgpu_blas_arguments *arguments;
    size_t element;
    bool can_compute; // false once an operand has proved unusable
    uint64_t loaded_bytes, stored_bytes;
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
    ((call)->element == sizeof(float) ? (call)->device->cblas->s##function(__VA_ARGS__)            \
                                      : (call)->device->cblas->d##function(__VA_ARGS__))

// Adds an `api` finding that the condition does not hold, and returns BLAS_INVALID_VALUE.
vgpu_blas_status vgpu_blas_refuse(vgpu_device *device, const char *condition);

typedef enum { UNUSED = 0, READ = 1, WRITTEN = 2, UPDATED = READ | WRITTEN } vgpu_blas_use;

typedef struct {
    int rows, columns;
    int64_t leading; // elements from one column to the next
} vgpu_blas_shape;

// Checks and observes an operand, and returns its bytes; NULL if it is empty or unusable.
void *vgpu_blas_matrix(vgpu_blas_call *call, const char *name, uint64_t start,
                       vgpu_blas_shape shape, vgpu_blas_use use);
void *vgpu_blas_vector(vgpu_blas_call *call, const char *name, vgpu_blas_operand vector, int length,
                       vgpu_blas_use use);

// Both follow the handle's pointer mode.
double vgpu_blas_read_scalar(vgpu_blas_call *call, const char *name, vgpu_blas_scalar scalar);
void vgpu_blas_give_result(vgpu_blas_call *call, const void *value, size_t size);

static inline double vgpu_blas_get(const vgpu_blas_call *call, const void *values, size_t index) {
    return call->element == sizeof(float) ? ((const float *)values)[index]
                                          : ((const double *)values)[index];
}

static inline void vgpu_blas_set(const vgpu_blas_call *call, void *values, size_t index,
                                 double value) {
    if (call->element == sizeof(float))
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

#endif
