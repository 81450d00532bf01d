// Vectors and matrices between the host and the device.
#include "client/blas/blas.h"
#include "client/core/transfer.h"

// `copy` has its ends' starts, its direction and its timing.
static vgpu_blas_status copy_matrix(vgpu_copy_arguments copy, cudaStream_t stream, int rows,
                                    int columns, int element_size, int from_stride, int to_stride) {
    BLAS_REQUIRE(rows >= 0 && columns >= 0 && element_size > 0);
    BLAS_REQUIRE(from_stride > 0 && to_stride > 0);
    if (vgpu_device_health() != cudaSuccess)
        return BLAS_MAPPING_ERROR;
    bool dense = from_stride == rows && to_stride == rows;
    size_t column = (size_t)rows * element_size, whole = column * columns;
    copy.size = (vgpu_box_size){dense ? whole : column, dense ? 1 : columns, 1};
    copy.from.pitch = dense ? whole : (size_t)from_stride * element_size;
    copy.to.pitch = dense ? whole : (size_t)to_stride * element_size;
    return vgpu_copy(&copy, stream) == cudaSuccess ? BLAS_SUCCESS : BLAS_MAPPING_ERROR;
}

static vgpu_copy_arguments between(void *to, const void *from, enum cudaMemcpyKind way,
                                   bool asynchronous) {
    return (vgpu_copy_arguments){.to.start = (uintptr_t)to,
                                 .from.start = (uintptr_t)from,
                                 .direction = way,
                                 .asynchronous = asynchronous};
}

// Defines a call and its Async twin. A vector is a matrix of one row.
#define COPY(name, way, sizes, rows, columns)                                                      \
    vgpu_blas_status name(UNPACK sizes, int element_size, const void *from, int from_stride,       \
                          void *to, int to_stride) {                                               \
        CALL();                                                                                    \
        return copy_matrix(between(to, from, way, false), NULL, rows, columns, element_size,       \
                           from_stride, to_stride);                                                \
    }                                                                                              \
    vgpu_blas_status name##Async(UNPACK sizes, int element_size, const void *from,                 \
                                 int from_stride, void *to, int to_stride, cudaStream_t stream) {  \
        CALL();                                                                                    \
        return copy_matrix(between(to, from, way, true), stream, rows, columns, element_size,      \
                           from_stride, to_stride);                                                \
    }

COPY(cublasSetVector, cudaMemcpyHostToDevice, (int n), 1, n)
COPY(cublasGetVector, cudaMemcpyDeviceToHost, (int n), 1, n)
COPY(cublasSetMatrix, cudaMemcpyHostToDevice, (int m, int n), m, n)
COPY(cublasGetMatrix, cudaMemcpyDeviceToHost, (int m, int n), m, n)
