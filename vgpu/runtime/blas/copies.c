// Vectors and matrices between the host and the device.
#include "runtime/blas/call.h"
#include "runtime/core/transfer.h"

static vgpu_blas_status copy_matrix(vgpu_transfer copy, int rows, int columns, int element_size,
                                    int from_stride, int to_stride) {
    BLAS_REQUIRE(rows >= 0 && columns >= 0 && element_size > 0);
    BLAS_REQUIRE(from_stride > 0 && to_stride > 0);
    if (vgpu_surfaced_fault() != cudaSuccess)
        return BLAS_MAPPING_ERROR;
    bool dense = from_stride == rows && to_stride == rows;
    size_t column = (size_t)rows * element_size, whole = column * columns;
    copy.extent = (struct cudaExtent){dense ? whole : column, dense ? 1 : columns, 1};
    copy.from.pitch = dense ? whole : (size_t)from_stride * element_size;
    copy.to.pitch = dense ? whole : (size_t)to_stride * element_size;
    return vgpu_copy(&copy) == cudaSuccess ? BLAS_SUCCESS : BLAS_MAPPING_ERROR;
}

// Defines a call and its Async twin. A vector is a matrix of one row.
#define COPY(name, way, sizes, rows, columns)                                                      \
    vgpu_blas_status name(UNPACK sizes, int element_size, const void *from, int from_stride,       \
                          void *to, int to_stride) {                                               \
        CALL();                                                                                    \
        vgpu_transfer copy = {.to.start = to, .from.start = from, .direction = way};               \
        return copy_matrix(copy, rows, columns, element_size, from_stride, to_stride);             \
    }                                                                                              \
    vgpu_blas_status name##Async(UNPACK sizes, int element_size, const void *from,                 \
                                 int from_stride, void *to, int to_stride, cudaStream_t stream) {  \
        CALL();                                                                                    \
        vgpu_transfer copy = {.to.start = to, .from.start = from, .direction = way};               \
        copy.asynchronous = true;                                                                  \
        copy.stream = stream;                                                                      \
        return copy_matrix(copy, rows, columns, element_size, from_stride, to_stride);             \
    }

COPY(cublasSetVector, cudaMemcpyHostToDevice, (int n), 1, n)
COPY(cublasGetVector, cudaMemcpyDeviceToHost, (int n), 1, n)
COPY(cublasSetMatrix, cudaMemcpyHostToDevice, (int m, int n), m, n)
COPY(cublasGetMatrix, cudaMemcpyDeviceToHost, (int m, int n), m, n)
