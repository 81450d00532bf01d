// The client's part of every copy and fill: it alone can reach pageable memory.
#ifndef VGPU_CLIENT_TRANSFER_H
#define VGPU_CLIENT_TRANSFER_H

#include "client/core/call.h"
#include "protocol/commands.h"

cudaError_t vgpu_copy(const vgpu_copy_arguments *copy, cudaStream_t stream);

// For a graph's copy: reports now if it overruns a host array, and moves its bytes when it is due.
void vgpu_check_host_ends(const vgpu_copy_arguments *copy, bool to_pageable, bool from_pageable);
void vgpu_do_due_copy(void);

// For a copy to or from a __device__ variable, whose call implies the usual direction.
cudaError_t vgpu_check_symbol_direction(enum cudaMemcpyKind way, enum cudaMemcpyKind usual);

// Ignores `from` and `direction`.
cudaError_t vgpu_fill(const vgpu_copy_arguments *fill, cudaStream_t stream);

#endif
