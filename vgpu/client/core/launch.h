// Launches: nvcc's calls behind <<< >>>, and what all the ways to launch share.
#ifndef VGPU_CLIENT_LAUNCH_H
#define VGPU_CLIENT_LAUNCH_H

#include "client/core/call.h"

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    bool cooperative;
} vgpu_configuration;

cudaError_t vgpu_launch_kernel(const void *host_address, vgpu_configuration asked,
                               void **arguments);

// A launch like the kernel's last accepted one is sent without waiting for the answer. This must be
// called by whatever could change that answer: it starts a new epoch.
void vgpu_forget_accepted_launches(void);

#endif
