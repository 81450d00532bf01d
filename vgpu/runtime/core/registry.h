// The kernels and variables that nvcc's start-up code registers. PTX is loaded at its first use.
#ifndef VGPU_RUNTIME_REGISTRY_H
#define VGPU_RUNTIME_REGISTRY_H

#include "runtime/core/call.h"
#include "runtime/core/gpu.h"

typedef struct {
    vgpu_kernel *kernel;
    const vgpu_kernel_facts *facts;
    int registers; // for each thread
    int max_dynamic_shared_bytes;
    int preferred_carveout;
} vgpu_function;

// Both take the address by which the host knows it.
cudaError_t vgpu_find_function(const void *host_address, vgpu_function **function);
cudaError_t vgpu_find_symbol(const void *host_address, vgpu_region **variable);

bool vgpu_is_symbol(const void *host_address);

// The major version of the toolkit that compiled the program.
int vgpu_toolkit_major(void);

void vgpu_reset_modules(void);

#endif
