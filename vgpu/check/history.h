// Logical time. Only one thing runs at once, so a time says which operation and block was running.
#ifndef VGPU_CHECK_HISTORY_H
#define VGPU_CHECK_HISTORY_H

#include "check/operations.h"
#include "exec/warp.h"

typedef struct {
    uint32_t start;
    uint32_t stream;
    const char *name;
    vgpu_place place;
    uint32_t grid[3], block[3];
} vgpu_operation_record;

typedef struct {
    uint32_t now;
    uint32_t settled;    // the current operation has waited for everything before this time
    uint32_t launched;   // when the latest kernel started
    uint32_t block_turn; // when the running block last started or resumed
} vgpu_times;

extern vgpu_times vgpu_time;

// Time stops after four thousand million ticks, and races are then no longer looked for.
static inline uint32_t vgpu_tick(void) {
    if (vgpu_time.now < UINT32_MAX - 1)
        return ++vgpu_time.now;
    return vgpu_time.settled = UINT32_MAX;
}

void vgpu_record_launch(const vgpu_run *run);
void vgpu_record_block_turn(const vgpu_block *block);

const vgpu_operation_record *vgpu_current_operation(void);

// Only so many operations and blocks are remembered; these fail for older times.
const vgpu_operation_record *vgpu_operation_at(uint32_t time);
bool vgpu_block_at(uint32_t time, uint64_t *block);

// Whether the current operation has waited for the one that was running at an earlier time.
bool vgpu_waited_for(uint32_t time);

#endif
