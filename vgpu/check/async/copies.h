// Races with asynchronous copies. A copy touches its bytes at any time from its issue until it is
// complete. race.c has judged its steps against what came before the issue, and this judges what
// comes after. An access is in order when one of these precedes it:
//
// - the wait with which the thread that issued the copy awaited its group;
// - any thread's wait that saw the end of an mbarrier's phase, if the copy was tied to that.
#ifndef VGPU_CHECK_ASYNC_COPIES_H
#define VGPU_CHECK_ASYNC_COPIES_H

#include <sys/queue.h>

#include "check/async/fetches.h"
#include "check/findings.h"
#include "exec/async/copies.h"
#include "exec/events.h"

// What is remembered of a copy. It lasts while it is in flight or some word of shared memory
// points to it, or until a barrier has ordered it before the whole block.
typedef struct vgpu_copy_record {
    LIST_ENTRY(vgpu_copy_record) link; // in its block's list, unless `link.le_prev` is NULL
    uint32_t references;
    vgpu_copy_extent extent;
    uint64_t lowest[COPY_SIDES], highest[COPY_SIDES];
    const vgpu_warp *warp;
    vgpu_place place;
    vgpu_completion completion;
    bool reduces;
    uint32_t issued_at;
    uint32_t tied;                           // lanes
    uint64_t mbarrier;                       // the address of the latest that they were tied to
    uint64_t actors[LANES];                  // for BY_MBARRIER: each lane's barrier's,
    uint32_t tied_at[LANES];                 // and when it counted the lane's bytes
    uint32_t awaited_at[COPY_SIDES][LANES];  // by the lane itself; 0 until then
    uint32_t seen_complete;                  // lanes that any thread of this block has waited for
    uint32_t passed_over, never_committed;   // lanes that a wait left in flight, and why
    vgpu_place awaited_place, passing_place; // of the latest such waits
} vgpu_copy_record;

// For each word of a shared array, the latest copy to it or from it.
typedef struct {
    vgpu_copy_record **records; // NULL until there is one
    uint8_t *lanes;
    uint32_t count;
} vgpu_copy_map;

// An ordinary store to shared memory, and how many proxy fences the block had run by then.
typedef struct {
    const vgpu_instruction *instruction;
    uint32_t fences;
} vgpu_generic_store;

typedef struct {
    uint32_t words;
    vgpu_copy_map maps[COPY_SIDES];
    vgpu_generic_store *stores; // by word; only if bulk copies read shared memory
} vgpu_array_copies;

typedef struct vgpu_async_checks {
    LIST_HEAD(, vgpu_copy_record) records; // of the copies that the block has issued
    bool writes_global_memory;
    vgpu_fetches fetches;
    uint32_t proxy_fences;
    uint32_t array_count;
    vgpu_array_copies arrays[];
} vgpu_async_checks;

// Before any access of a kernel that has asynchronous copies or distributed shared memory.
void vgpu_check_against_copies(const vgpu_access *access);

// After a barrier of the whole block.
void vgpu_forget_ordered_copies(vgpu_block *block);

// copy_report.c. The lane's access at this address meets one side of another lane's copy.
typedef struct {
    const vgpu_copy_record *record;
    uint32_t lane;
    vgpu_copy_side side;
} vgpu_met_copy;

void vgpu_report_race_with_copy(const vgpu_access *access, uint32_t lane, uint64_t address,
                                vgpu_met_copy met);
void vgpu_report_missing_proxy_fence(const vgpu_access *access, uint32_t lane, uint64_t offset,
                                     const vgpu_instruction *store);
void vgpu_report_exit_during_copy(vgpu_met_copy met);

// mbarriers.c: "the barrier in element 1 of __shared__ `full` (16 bytes)".
vgpu_phrase vgpu_mbarrier_phrase(const vgpu_warp *warp, uint64_t address);

#endif
