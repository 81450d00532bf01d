// Loads PTX and runs its kernels.
#ifndef VGPU_EXEC_LAUNCH_H
#define VGPU_EXEC_LAUNCH_H

#include "exec/gpu.h"

typedef struct vgpu_module vgpu_module;
typedef struct vgpu_kernel vgpu_kernel;
typedef struct vgpu_launch vgpu_launch;

typedef struct {
    const char *name; // demangled, without parameters
    uint32_t parameter_count;
    const uint32_t *parameter_sizes;
    const uint32_t *parameter_offsets; // each at a multiple of its alignment
    uint32_t shared_bytes;             // static
    uint32_t local_bytes;
    uint32_t constant_bytes;
    uint32_t target;             // the architecture of its PTX, such as 75
    uint32_t max_threads;        // from __launch_bounds__, or 0
    uint32_t block[3];           // from __block_size__, or zeros
    uint32_t cluster[3];         // from __cluster_dims__, or zeros
    uint32_t max_cluster_blocks; // from __launch_bounds__, or 0
    bool needs_cluster;
    bool grid_counts_clusters; // and not blocks, as with __block_size__
    bool in_library;           // it is defined in a toolkit header, as those of Thrust and CUB are
} vgpu_kernel_facts;

typedef struct {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3]; // which divide the grid; zeros for none
    uint32_t dynamic_shared_bytes;
    const uint8_t *arguments; // the parameters' bytes one after another, with no padding
    bool cooperative;
    uint32_t resident_blocks; // for the estimate: how many fit on a multiprocessor, or 0 if unknown
} vgpu_launch_request;

typedef enum {
    VGPU_FINISHED,
    // The launch has been set aside, and can be run again.
    VGPU_POLLING, // every resident block gave way, and none finished or could start
    VGPU_STUCK,   // and only a change of memory from outside the launch can alter that
    // The launch is over.
    VGPU_DEADLOCK,    // threads wait at barriers for ever
    VGPU_INTERRUPTED, // the `carry_on` hook said no
    VGPU_ILLEGAL_ADDRESS,
    VGPU_MISALIGNED_ADDRESS,
    VGPU_STACK_OVERFLOW,
    VGPU_ASSERTION_FAILED,
    VGPU_TRAPPED,
    VGPU_FAULTED,     // in another way, which the checkers have explained
    VGPU_UNSUPPORTED, // vgpu_unsupported_feature() names what
} vgpu_outcome;

// Parses the text and allocates the module's variables. On failure, returns NULL and
// vgpu_unsupported_feature() says why. The module lasts as long as the GPU. A `sibling`, unless
// NULL, is the same text under another ordinal, and the two share their __managed__ variables.
vgpu_module *vgpu_load_module(vgpu_gpu *gpu, const char *text, size_t length,
                              const vgpu_module *sibling);

// Gives the module's variables their initial values again (cudaDeviceReset), if it is on the
// current ordinal.
void vgpu_reset_module(vgpu_module *module);

// Both take the mangled name that nvcc registers, and return NULL when the module has no such
// thing.
vgpu_kernel *vgpu_find_kernel(vgpu_module *module, const char *name);
vgpu_region *vgpu_find_variable(vgpu_module *module, const char *name);

const vgpu_kernel_facts *vgpu_describe_kernel(const vgpu_kernel *kernel);

// Copies the request, whose shape the caller has checked against the device's limits. Several
// launches may be open at once. All three calls need the launch's operation to be the current one.
vgpu_launch *vgpu_start_launch(vgpu_gpu *gpu, vgpu_kernel *kernel,
                               const vgpu_launch_request *request);
vgpu_outcome vgpu_run_launch(vgpu_launch *launch);
void vgpu_end_launch(vgpu_launch *launch); // finished or not

typedef struct {
    const char *kernel;
    vgpu_place place; // of the loop that it was last seen in, or of what stopped it
    uint64_t blocks_done, blocks;
} vgpu_progress;

// May also be called from the `carry_on` hook.
vgpu_progress vgpu_launch_progress(const vgpu_launch *launch);

#endif
