// The process's one virtual GPU.
#ifndef VGPU_RUNTIME_GPU_H
#define VGPU_RUNTIME_GPU_H

#include "check/checks.h"
#include "exec/launch.h"

enum {
    VGPU_MULTIPROCESSORS = 40,
    VGPU_THREADS_PER_MULTIPROCESSOR = 1024,
    VGPU_BLOCKS_PER_MULTIPROCESSOR = 16,
};

extern vgpu_gpu *vgpu_the_gpu;
extern vgpu_checks *vgpu_the_checks;
extern double vgpu_patience_seconds; // CPU time that a launch may take without finishing a block

void vgpu_make_the_gpu(void);

// As exec/memory.h's, for host memory too. `bytes` is NULL unless the host owns the memory.
vgpu_region *vgpu_allocate_any(vgpu_region_kind kind, void *bytes, uint64_t size, vgpu_place place);
void vgpu_release_any(vgpu_region *region, vgpu_place place);
void vgpu_each_region_anywhere(void (*visit)(vgpu_region *region, void *context), void *context);

vgpu_outcome vgpu_run_to_the_end(vgpu_kernel *kernel, vgpu_launch_request request,
                                 void **arguments);

// Where the latest kernel has got to, and whether it is still running.
bool vgpu_running(const char **kernel_name, vgpu_place *place);

#endif
