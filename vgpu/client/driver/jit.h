// The driver's compiler and linker for PTX. The virtual GPU runs the PTX itself, but it cannot tell
// wrong PTX from PTX that it does not know, or count registers. NVIDIA's nvJitLink does both. In a
// toolkit without that library, all PTX is taken to be right.
#ifndef VGPU_CLIENT_DRIVER_JIT_H
#define VGPU_CLIENT_DRIVER_JIT_H

#include "client/driver/driver.h"
#include "client/driver/images.h"

// The program's own arrays, into which the logs are written.
typedef struct {
    unsigned count;
    const CUjit_option *names;
    void **values;
} vgpu_jit_options;

cudaError_t vgpu_check_jit_options(vgpu_jit_options options);

// Leaves the logs empty. A failure of one of the calls below has filled them instead.
void vgpu_finish_logs(vgpu_jit_options options);

// A link in progress. `state` is NULL without nvJitLink.
typedef struct {
    vgpu_jit_options options;
    bool has_begun;
    void *state;
} vgpu_link_job;

cudaError_t vgpu_add_to_link(vgpu_link_job *job, const char *ptx, const char *name);

// The cubin is for the caller to free, and empty without nvJitLink. A failure has this code.
cudaError_t vgpu_complete_link(vgpu_link_job *job, cudaError_t failure, vgpu_bytes *cubin);
void vgpu_end_link(vgpu_link_job *job);

#endif
