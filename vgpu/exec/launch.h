// Loads PTX and runs its kernels. None of this is thread-safe: the caller holds one lock.
#ifndef VGPU_EXEC_LAUNCH_H
#define VGPU_EXEC_LAUNCH_H

#include "exec/memory.h"

enum {
    VGPU_MULTIPROCESSORS = 40,
    VGPU_THREADS_PER_MULTIPROCESSOR = 1024,
    VGPU_BLOCKS_PER_MULTIPROCESSOR = 16,
};

typedef struct vgpu_module vgpu_module;
typedef struct vgpu_kernel vgpu_kernel;

typedef struct {
    const char *name; // demangled, without parameters
    uint32_t parameter_count;
    uint32_t shared_bytes; // static
    uint32_t local_bytes;
    uint32_t constant_bytes;
    uint32_t max_threads; // from __launch_bounds__, or 0
} vgpu_kernel_facts;

typedef struct {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t dynamic_shared_bytes;
    void **arguments; // one pointer to each parameter's value
    bool cooperative;
} vgpu_launch_request;

typedef enum {
    VGPU_FINISHED,
    VGPU_ILLEGAL_ADDRESS,
    VGPU_MISALIGNED_ADDRESS,
    VGPU_ASSERTION_FAILED,
    VGPU_TRAPPED,
    VGPU_ENDLESS,     // no block finished within the patience, or threads wait for ever
    VGPU_UNSUPPORTED, // vgpu_unsupported_feature() names what
} vgpu_outcome;

// Parses the text and allocates the module's variables. On failure, returns NULL and
// vgpu_unsupported_feature() says why.
vgpu_module *vgpu_load_module(const char *text, size_t length);

// Gives the module's variables their initial values again (cudaDeviceReset).
void vgpu_reset_module(vgpu_module *module);

// Both take the mangled name that nvcc registers, and return NULL when the module has no such
// thing.
vgpu_kernel *vgpu_find_kernel(vgpu_module *module, const char *name);
vgpu_region *vgpu_find_variable(vgpu_module *module, const char *name);

const vgpu_kernel_facts *vgpu_describe_kernel(const vgpu_kernel *kernel);

// Runs the whole grid. The caller has checked the shape against the device's limits.
vgpu_outcome vgpu_launch(vgpu_kernel *kernel, const vgpu_launch_request *request);

const char *vgpu_unsupported_feature(void);

// Where the latest kernel has got to, and whether it is still running. Signal-safe.
bool vgpu_running(const char **kernel_name, vgpu_place *place);

// Writes what kernels have printed. A GPU does so when the host synchronises.
void vgpu_flush_device_output(void);
bool vgpu_has_device_output(void);

typedef struct {
    uint64_t heap_bytes;     // for malloc in kernels
    double patience_seconds; // CPU time that a launch may take without finishing a block
} vgpu_limits;

extern vgpu_limits vgpu_device_limits;

#endif
