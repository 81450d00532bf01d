// One virtual GPU: its memory, its modules and its launches. Nothing is shared between two of them,
// so each may have a thread of its own; one GPU is used by one thread at a time.
#ifndef VGPU_EXEC_GPU_H
#define VGPU_EXEC_GPU_H

#include <stdio.h>

#include "base/arena.h"
#include "exec/memory.h"

typedef struct {
    uint32_t multiprocessors, threads_per_multiprocessor, blocks_per_multiprocessor;
    uint64_t heap_bytes;  // for malloc in kernels
    uint64_t stack_bytes; // for each thread
} vgpu_limits;

struct vgpu_warp;
struct vgpu_instruction;

// What the GPU asks of its owner. All but the last must be set.
typedef struct {
    void *context;
    // Pinned and managed regions are the owner's. Their `address` is the host program's and `bytes`
    // is this process's mapping, which the host may change at any instant. A record must stay valid
    // until vgpu_run_launch returns.
    vgpu_region *(*host_region_near)(void *context, uint64_t address);
    // For a __managed__ variable: a region that has been announced, or NULL.
    vgpu_region *(*allocate_managed)(void *context, uint64_t size);
    // Before a warp touches such a region, somewhere within these bytes.
    void (*before_host_access)(void *context, vgpu_region *region, uint64_t offset, uint64_t size,
                               bool writes);
    void (*print)(void *context, bool to_stderr, const char *text, size_t length);
    // Asked after each block and every few thousand laps of a loop. False interrupts the launch.
    bool (*carry_on)(void *context);
    // Before these lanes run any instruction. While it is NULL, it costs nothing.
    void (*before_instruction)(void *context, const struct vgpu_warp *warp,
                               const struct vgpu_instruction *instruction, uint32_t mask);
} vgpu_hooks;

struct vgpu_gpu {
    vgpu_limits limits;
    vgpu_hooks hooks;
    struct vgpu_checks *checks;       // the observers' own
    struct vgpu_watch *watch;         // a further observer, or NULL
    uint8_t global_junk, shared_junk; // the bytes of memory that nothing has written

    // It stands for each of a program's GPUs in turn (device/peers.h).
    uint32_t ordinal;
    bool is_confined;   // to that GPU's own device memory,
    vgpu_gpu_set peers; // and to these others'

    const struct vgpu_variant *variant;
    vgpu_address_space memory;
    struct vgpu_module *modules;
    struct vgpu_launch *launches; // open ones, and ended ones that wait to be reused
    struct vgpu_pattern_cache *patterns;
    uint64_t ticks; // what clock() last gave
    struct {
        FILE *stream; // NULL until a kernel prints
        char *text;
        size_t length;
    } output;
    char unsupported_feature[400];
};

vgpu_gpu *vgpu_create_gpu(vgpu_limits limits, vgpu_hooks hooks, struct vgpu_checks *checks);

// Frees its regions, modules and launches too. Call it before destroying the checks.
void vgpu_destroy_gpu(vgpu_gpu *gpu);

// What the latest failure to load or run something could not handle.
const char *vgpu_unsupported_feature(const vgpu_gpu *gpu);

// Prints what kernels have printed. A GPU does so when the host synchronises.
void vgpu_flush_device_output(vgpu_gpu *gpu);
bool vgpu_has_device_output(const vgpu_gpu *gpu);

#endif
