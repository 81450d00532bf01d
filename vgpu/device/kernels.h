// The program's modules and kernels, and how many blocks of a kernel the card can hold.
#ifndef VGPU_DEVICE_KERNELS_H
#define VGPU_DEVICE_KERNELS_H

#include "base/map.h"
#include "device/device.h"

typedef struct {
    vgpu_kernel *kernel;
    const vgpu_kernel_facts *facts;
    uint64_t parameter_bytes;
    int registers; // for each thread
    int max_dynamic_shared_bytes;
    int preferred_carveout;
    vgpu_cluster_settings clusters;
} vgpu_function;

// The client knows each by its position, from 1.
typedef struct {
    vgpu_module **modules;
    vgpu_function *functions;
    uint32_t module_count, function_count;
    vgpu_kernel_attributes attributes; // a reply's payload
    // The device runtime's own (nested/calls.h).
    vgpu_module *transfer_modules[2];
    vgpu_map texts_for_kernels[VGPU_MOST_GPUS];
} vgpu_code;

// NULL for a number that names none.
vgpu_function *vgpu_function_numbered(const vgpu_device *device, uint32_t number);

// With the host's settings, if the host knows the kernel.
vgpu_function vgpu_function_of(const vgpu_device *device, vgpu_kernel *kernel);

vgpu_kernel_attributes vgpu_attributes_of(const vgpu_profile *profile,
                                          const vgpu_function *function);

// The threads that one multiprocessor has registers for.
int vgpu_threads_with_registers(const vgpu_profile *profile, const vgpu_function *function);

// The blocks that one multiprocessor can hold at once.
int vgpu_resident_blocks(const vgpu_profile *profile, const vgpu_function *function, int threads,
                         uint64_t dynamic_shared_bytes);

// Those of the selected GPU.
void vgpu_reset_modules(vgpu_device *device);

#endif
