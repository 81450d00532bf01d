// Launches: nvcc's calls behind <<< >>>, and what all the ways to launch share.
#ifndef VGPU_CLIENT_LAUNCH_H
#define VGPU_CLIENT_LAUNCH_H

#include "client/core/registry.h"
#include "protocol/commands.h"

// What findings call one, whichever way it was made.
#define VGPU_THE_LAUNCH "The launch"

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    bool cooperative;
    uint32_t cluster[3]; // zeros for none
} vgpu_configuration;

// The attributes that it does not keep are hints.
vgpu_configuration vgpu_configuration_of(const cudaLaunchConfig_t *config);
vgpu_launch_shape vgpu_shape_of(uint32_t kernel, const vgpu_configuration *asked);

cudaError_t vgpu_launch_kernel(const void *host_address, vgpu_configuration asked,
                               void **arguments);

// One after another, as COMMAND_LAUNCH takes them, for the caller to free.
uint8_t *vgpu_pack_arguments(const vgpu_host_kernel *kernel, void **arguments);

// A launch like the kernel's last accepted one is sent without waiting for the answer. This must be
// called by whatever could change that answer: it starts a new epoch.
void vgpu_forget_accepted_launches(void);

#endif
