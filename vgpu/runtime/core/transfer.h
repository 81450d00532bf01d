// Every copy and fill, as a box of rows: checked, ordered on its stream, observed and counted.
#ifndef VGPU_RUNTIME_TRANSFER_H
#define VGPU_RUNTIME_TRANSFER_H

#include "runtime/core/call.h"

typedef struct {
    const void *start;
    size_t pitch; // bytes from one row to the next
    size_t rows;  // rows from one slice to the next
} vgpu_box;

typedef struct {
    vgpu_box to, from;
    struct cudaExtent extent; // the width is in bytes
    enum cudaMemcpyKind direction;
    bool asynchronous;
    cudaStream_t stream;
} vgpu_transfer;

cudaError_t vgpu_copy(const vgpu_transfer *transfer);

// Ignores `from` and `direction`.
cudaError_t vgpu_fill(const vgpu_transfer *transfer, int byte);

#endif
