// What every cuBLAS call shares. The types are declared here, so that wb builds without cuBLAS.
// One function serves both precisions: it gets the size of an element, and untyped pointers.
#ifndef VGPU_RUNTIME_BLAS_CALL_H
#define VGPU_RUNTIME_BLAS_CALL_H

#include <cblas.h>

#include "runtime/core/order.h"

typedef enum {
    BLAS_SUCCESS = 0,
    BLAS_NOT_INITIALIZED = 1,
    BLAS_INVALID_VALUE = 7,
    BLAS_MAPPING_ERROR = 11,
    BLAS_EXECUTION_FAILED = 13,
} vgpu_blas_status;

typedef struct {
    cudaStream_t stream;
    int scalars_on_device;
    int math_mode, atomics_mode;
} vgpu_blas_context;

extern const vgpu_handle_kind vgpu_blas_handle_kind;

typedef struct {
    const vgpu_blas_context *context;
    vgpu_stream *stream;
    size_t element;
    bool can_compute; // false once an operand has proved unusable
    uint64_t loaded_bytes, stored_bytes;
} vgpu_blas_call;

#define BLAS_TRY(attempt)                                                                          \
    do {                                                                                           \
        vgpu_blas_status failure_ = (attempt);                                                     \
        if (failure_ != BLAS_SUCCESS)                                                              \
            return failure_;                                                                       \
    } while (0)

#define BLAS_REQUIRE(condition) BLAS_TRY((condition) ? BLAS_SUCCESS : vgpu_blas_fail(#condition))

// Defines an entry point over `function`, whose first parameter is the call. Findings and counters
// use the name that programs spell.
#define BLAS_ENTRY(name, suffix, type, function, parameters, arguments)                            \
    vgpu_blas_status name##suffix(void *handle, UNPACK parameters) {                               \
        CALL_NAMED(#name);                                                                         \
        vgpu_blas_call call;                                                                       \
        BLAS_TRY(vgpu_blas_open(&call, handle, sizeof(type)));                                     \
        return function(&call, UNPACK arguments);                                                  \
    }

#define BOTH_PRECISIONS(function, suffix, parameters, arguments)                                   \
    BLAS_ENTRY(cublasS##function, suffix, float, function, parameters, arguments)                  \
    BLAS_ENTRY(cublasD##function, suffix, double, function, parameters, arguments)

#define CBLAS(call, function, ...)                                                                 \
    ((call)->element == sizeof(float) ? cblas_s##function(__VA_ARGS__)                             \
                                      : cblas_d##function(__VA_ARGS__))

vgpu_blas_status vgpu_blas_open(vgpu_blas_call *call, const void *handle, size_t element);

// Adds an `api` finding that the condition does not hold, and returns BLAS_INVALID_VALUE.
vgpu_blas_status vgpu_blas_fail(const char *condition);

// Operands are declared between these two, once the arguments have been checked.
void vgpu_blas_begin(vgpu_blas_call *call);
vgpu_blas_status vgpu_blas_end(vgpu_blas_call *call, uint64_t flops);

typedef enum { UNUSED = 0, READ = 1, WRITTEN = 2, UPDATED = READ | WRITTEN } vgpu_blas_use;

typedef struct {
    int rows, columns;
    int64_t leading; // elements from one column to the next
} vgpu_blas_shape;

// Checks and observes an operand, and returns where the host keeps it.
void *vgpu_blas_matrix(vgpu_blas_call *call, const char *name, const void *start,
                       vgpu_blas_shape shape, vgpu_blas_use use);
void *vgpu_blas_vector(vgpu_blas_call *call, const char *name, const void *start, int length,
                       int step, vgpu_blas_use use);

// Both follow the handle's pointer mode. The second also ends the call.
double vgpu_blas_scalar(vgpu_blas_call *call, const char *name, const void *pointer);
vgpu_blas_status vgpu_blas_end_with(vgpu_blas_call *call, uint64_t flops, void *result,
                                    const void *value, size_t size);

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
