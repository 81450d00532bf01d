// The kernels and variables that nvcc's start-up code registers, from the executable and from any
// shared library. PTX goes to the device at its first use.
#ifndef VGPU_CLIENT_REGISTRY_H
#define VGPU_CLIENT_REGISTRY_H

#include "client/core/call.h"
#include "client/core/fatbin.h"
#include "protocol/commands.h"

// A launch that the device accepted.
typedef struct {
    vgpu_launch_shape shape;
    uint64_t stream;
    uint64_t epoch; // see client/core/launch.h; 0 if there was none
} vgpu_accepted_launch;

typedef struct {
    uint32_t number; // the device's
    const void *host_address;
    const char *name; // mangled
    uint32_t *parameter_sizes;
    uint32_t parameter_count, parameter_bytes;
    vgpu_accepted_launch accepted; // the latest
} vgpu_host_kernel;

// The newest that any code so far was compiled for, such as 86; 0 if there is no code.
int vgpu_newest_registered_architecture(void);

// Both take the address by which the host knows it.
cudaError_t vgpu_find_host_kernel(const void *host_address, vgpu_host_kernel **kernel);

// The kernel that the device knows by that number, or NULL.
const vgpu_host_kernel *vgpu_kernel_numbered(uint32_t number);

// Gives the address of these bytes of the variable, and its whole size. Fails unless they fit.
cudaError_t vgpu_locate_symbol(const void *host_address, vgpu_range bytes, vgpu_range *located);

// The address, if it is the host's stand-in for a __device__ or __constant__ variable; else 0.
uint64_t vgpu_if_symbol(uint64_t host_address);

bool vgpu_is_host_kernel(const void *host_address);

// For the driver, whose code is registered as nvcc's is. This takes the code over, and loads it.
typedef struct binary vgpu_binary;
vgpu_binary *vgpu_register_code(vgpu_fatbin code);
void __cudaUnregisterFatBinary(vgpu_binary *removed);
void __cudaRegisterFunction(vgpu_binary *owner, const void *host_address, const char *unused,
                            const char *name);
bool vgpu_has_kernel(vgpu_binary *owner, const char *name);
vgpu_range vgpu_find_named_variable(vgpu_binary *owner, const char *name); // zeros if it has none

#endif
