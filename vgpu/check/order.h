// What each warp has synchronised with. In place of vector clocks, a warp keeps the times before
// which everything in its warp, its block and the device is ordered before it. That can hide a race
// near a hand-off through flags, but never invents one.
#ifndef VGPU_CHECK_ORDER_H
#define VGPU_CHECK_ORDER_H

#include "check/history.h"
#include "exec/events.h"

typedef struct {
    uint32_t device_synced, block_synced, warp_synced;
    uint32_t fenced;     // what a flag that it sets now would publish
    uint32_t block_born; // tells blocks apart
    bool takes_locks;
    // When only some lanes meet: each one's latest meeting, and the latest one that any of its
    // partners had been in before.
    uint32_t met_at[LANES], met_with[LANES], met_before[LANES];
} vgpu_order;

enum { FLAG_BITS = 12 };

// What has been published through an address. Addresses that collide publish to each other.
typedef struct {
    uint32_t time;
    uint32_t block_born;
    uint32_t of_other_blocks; // a block's own release tells it nothing about the others
} vgpu_flag;

typedef struct {
    vgpu_flag by_address[1 << FLAG_BITS];
    uint32_t latest_release;
} vgpu_flags;

void vgpu_order_block_start(vgpu_block *block);
void vgpu_order_barrier(vgpu_block *block, uint32_t waiting, uint32_t arrived);

// For accesses that are not plain: before and after the race check.
void vgpu_order_acquire(const vgpu_access *access);
void vgpu_order_release(const vgpu_access *access);

typedef enum { ORDERED, SAME_WARP, SAME_BLOCK, OTHER_BLOCK, OTHER_STREAM } vgpu_relation;

// How what `thread` did at `time` stands to what this lane does now.
vgpu_relation vgpu_relation_to(const vgpu_warp *warp, uint32_t lane, uint32_t time, uint32_t thread,
                               bool in_shared_memory);

#endif
