// What the interpreter tells its observers. check/ defines these; none changes what a kernel does.
// They are bound when linking, not through pointers, because one runs on every memory access.
#ifndef VGPU_EXEC_EVENTS_H
#define VGPU_EXEC_EVENTS_H

#include "exec/pattern.h"
#include "exec/warp.h"

// What is known of an access when compiling. The last two are for plain words only.
typedef struct {
    bool is_shared, loads_word, stores_word;
} vgpu_known_access;

// Lanes of one warp, all inside one region and aligned.
typedef struct {
    vgpu_warp *warp;
    const vgpu_instruction *instruction;
    const vgpu_site *site;
    vgpu_region *region;
    const vgpu_pattern *pattern;
    uint64_t origin; // the pattern's, in the region
    vgpu_known_access known;
} vgpu_access;

HOT vgpu_access_kind kind_of(const vgpu_access *access) {
    if (access->known.loads_word)
        return ACCESS_LOAD;
    return access->known.stores_word ? ACCESS_STORE : access->site->kind;
}

// An access to shared memory, as the observers have seen it before (quick_accesses.h).
typedef struct {
    const vgpu_instruction *instruction;
    const vgpu_pattern *pattern;
    uint8_t *origin;
    uint32_t mask;
    uint32_t first; // the first lane's address operand
    uint16_t array;
    uint8_t warp;
    bool is_implied; // by its leader, which was as forecast too: the operand needs no look
} vgpu_forecast;

typedef enum {
    STRAY_OUTSIDE, // of `region`, which may have been freed
    STRAY_NOWHERE, // a null, host or wild pointer
    STRAY_MISALIGNED,
    STRAY_STACK_OVERFLOW,
    STRAY_CALL, // through a pointer that is no device function's
    STRAY_FREE, // of something that malloc did not return, or twice
} vgpu_stray_kind;

typedef struct {
    vgpu_stray_kind kind;
    const vgpu_warp *warp;
    const vgpu_instruction *instruction;
    uint32_t lane;
    uint64_t address;
    const vgpu_region *region; // the nearest, or NULL
} vgpu_stray;

// One vgpu_launch serves many launches of its kernel, and one warp many blocks.
void vgpu_on_launch_created(vgpu_launch *launch);
void vgpu_on_launch_started(vgpu_launch *launch);
void vgpu_on_launch_ended(vgpu_launch *launch);
void vgpu_on_launch_freed(vgpu_launch *launch); // or a copy
// For a worker of a batch, in place of the first two. What the copy counts is moved to the launch.
void vgpu_on_launch_copied(vgpu_launch *copy, const vgpu_launch *launch);
void vgpu_on_counts_merged(vgpu_launch *launch, vgpu_launch *copy);
void vgpu_on_block_created(vgpu_block *block);
void vgpu_on_block_freed(vgpu_block *block); // before its warps are
void vgpu_on_warp_created(vgpu_warp *warp);
void vgpu_on_warp_freed(vgpu_warp *warp);

// Blocks run one at a time; one that spins is set aside and resumed later.
void vgpu_on_block_started(vgpu_block *block);
void vgpu_on_block_resumed(vgpu_block *block);
void vgpu_on_block_paused(vgpu_block *block);

// vgpu_on_access() is inlined: see access_handlers.h.
void vgpu_on_stray(const vgpu_stray *stray);
void vgpu_on_misaligned_matrix(const vgpu_warp *warp, const vgpu_instruction *instruction,
                               uint32_t lane, uint64_t address, uint64_t stride_bytes);
void vgpu_on_different_matrices(const vgpu_warp *warp, const vgpu_instruction *instruction,
                                uint32_t lane, uint32_t other);
// Only `lanes` run an instruction that needs all 32.
void vgpu_on_partial_warp(const vgpu_warp *warp, const vgpu_instruction *instruction,
                          uint32_t lanes);
void vgpu_on_patterns_expiring(vgpu_gpu *gpu);

// `waiting` is a set of warps, whose paths still stand at it. A whole barrier is for every thread
// of the block, and one that has exited counts as having reached it. At a common one, all
// are known to wait at the same instruction.
void vgpu_on_barrier(vgpu_block *block, uint32_t id, uint32_t waiting, bool is_whole,
                     bool is_common);
void vgpu_on_arrival(vgpu_warp *warp, uint32_t id);         // at a bar.arrive
void vgpu_on_deadlock(const vgpu_warp *warp);               // one of those that wait
void vgpu_on_warp_barrier(vgpu_warp *warp, uint32_t lanes); // exited ones too, if they were named
void vgpu_on_fence(vgpu_warp *warp, uint32_t lanes, vgpu_ordering ordering);

// While `warp->is_traced`: before each instruction, with the lanes that have reached it.
void vgpu_on_step(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes);

// After a shuffle of a traced warp, or one in which the `absent` lanes read a lane that took no
// part.
void vgpu_on_shuffle(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lanes,
                     const uint8_t sources[LANES], uint32_t absent);

// `lane` gave a mask that leaves itself out (`absent` is 0), or names lanes that will never come.
void vgpu_on_bad_mask(const vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lane,
                      uint32_t absent);

// These come only while the GPU has a watch. The first takes the place of the instruction's `run`,
// and calls it. The second comes first, when `lanes` have reached it and `mask` pass its guard.
vgpu_handler vgpu_run_watched;
void vgpu_on_watched_control(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes,
                             uint32_t mask);
void vgpu_on_watched_block_started(vgpu_block *block);
void vgpu_on_watched_block_freed(vgpu_block *block);

// For observers: the bytes that a lane of a store is about to write.
void vgpu_stored_bytes(const vgpu_access *access, uint32_t lane, uint8_t bytes[16]);

#endif
