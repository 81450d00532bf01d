// The client's part of every copy and fill: it alone can reach pageable memory.
#ifndef VGPU_CLIENT_TRANSFER_H
#define VGPU_CLIENT_TRANSFER_H

#include "client/core/call.h"
#include "protocol/commands.h"

cudaError_t vgpu_copy(const vgpu_copy_arguments *copy, cudaStream_t stream);

// Ignores `from` and `direction`.
cudaError_t vgpu_fill(const vgpu_copy_arguments *fill, cudaStream_t stream);

#endif
