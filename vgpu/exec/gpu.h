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

struct vgpu_held_store;

// How an owner that follows instructions does so in batches. Each worker keeps notes of its own, on
// its own thread, and the owner takes them over when a batch is committed.
typedef struct {
    void *(*open_notes)(void *context);
    void (*note_instruction)(void *notes, const struct vgpu_warp *warp,
                             const struct vgpu_instruction *instruction, uint32_t mask);
    void (*commit_notes)(void *notes);
    void (*close_notes)(void *notes);
    void (*before_held_store)(void *context, const struct vgpu_held_store *store);
} vgpu_batch_hooks;

// What the GPU asks of its owner. All but the last two must be set.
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
    // Whether that would leave the bytes as they are. This and `host_region_near` are also asked
    // by the threads of a batch.
    bool (*is_host_memory_current)(void *context);
    void (*print)(void *context, bool to_stderr, const char *text, size_t length);
    // Asked after each block and every few thousand laps of a loop. False interrupts the launch.
    bool (*carry_on)(void *context);
    // One lane's call of the device runtime. False if there is no such function. May be NULL.
    bool (*device_runtime)(void *context, struct vgpu_warp *warp,
                           const struct vgpu_instruction *call, uint32_t lane);
    // Before these lanes run any instruction. While it is NULL, it costs nothing.
    void (*before_instruction)(void *context, const struct vgpu_warp *warp,
                               const struct vgpu_instruction *instruction, uint32_t mask);
    const vgpu_batch_hooks *in_batches; // without it, the hook before it rules out batches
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
    struct vgpu_texture_object **textures; // the owner's, by handle (exec/textures/objects.h)
    uint32_t texture_count;
    struct vgpu_launch *launches; // open ones, and ended ones that wait to be reused
    struct vgpu_pattern_cache *patterns;
    struct vgpu_batches *batches;                   // NULL if blocks only ever run one by one
    struct vgpu_lasting_patterns *lasting_patterns; // in a worker's copy of the GPU
    uint64_t ticks;                                 // what clock() last gave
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
