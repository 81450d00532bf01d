// Logical time. Only one thing runs at once, so a time says which operation and block was running.
#ifndef VGPU_CHECK_HISTORY_H
#define VGPU_CHECK_HISTORY_H

#include "check/operations.h"
#include "exec/warp.h"

// One turn of an operation: from when it began or resumed until it paused or ended.
typedef struct {
    uint32_t start;
    uint32_t began; // the start of its first turn, which tells operations apart
    uint32_t stream;
    const char *name;
    vgpu_place place;
    uint32_t grid[3], block[3];
    vgpu_clock waited;     // what it had waited for
    uint32_t graph_launch; // 0 unless it is a node of one
    vgpu_ancestry ancestry;
} vgpu_operation_record;

// The launch from the host that an operation is, or descends from.
static inline uint32_t vgpu_root_of(const vgpu_operation_record *operation) {
    return operation->ancestry.root ?: operation->began;
}

// One turn of a block: from when it started or resumed until the next turn of anything.
typedef struct {
    uint32_t start, end;
    uint32_t born; // the start of its first turn
    uint64_t block;
} vgpu_block_turn;

// The latest `capacity` records, each of which begins with its start time.
typedef struct {
    char *records;
    size_t size, capacity, count;
} vgpu_ring;

typedef struct {
    uint32_t now;
    uint32_t settled;    // the current operation has waited for everything before this time
    uint32_t launched;   // when the current operation's turn started
    uint32_t block_turn; // when the running block last started or resumed
    uint32_t horizon;    // every operation from now on will have waited for everything before this
    bool is_sealed;      // the current operation is, and has not been set aside (operations.h)
    // While it runs, loads from regions whose `writable_at` is before this need no record.
    uint32_t unrecorded_before;
    struct vgpu_open_operation *current, *open;
    const vgpu_operation_record *borrowed; // stands in for the current one's record, or NULL
    vgpu_clock latest;                     // the end of each timeline's latest turn
    vgpu_clock ended;                      // the end of each timeline's latest operation
    vgpu_ring operations, block_turns;
} vgpu_history;

void vgpu_create_history(vgpu_history *history);
void vgpu_create_workers_history(vgpu_history *history, const vgpu_history *launchs_history);
void vgpu_destroy_history(vgpu_history *history);

// Time stops after four thousand million ticks, and races are then no longer looked for.
static inline uint32_t vgpu_tick(vgpu_history *history) {
    if (history->now < UINT32_MAX - 1)
        return ++history->now;
    return history->settled = UINT32_MAX;
}

void vgpu_record_launch(vgpu_history *history, const vgpu_launch *launch);

// `born` is 0 for a block's first turn. Returns what it is from then on.
uint32_t vgpu_record_block_turn(vgpu_history *history, uint64_t block, uint32_t born);

// Makes the turn that was launched at that time the current one again, for looking at only. The
// caller restores a copy of the history afterwards. False if the turn has been forgotten.
bool vgpu_rewind_history(vgpu_history *history, uint32_t launched, uint32_t settled);

const vgpu_operation_record *vgpu_current_operation(const vgpu_checks *checks);

// Only so many operations and blocks are remembered; these fail for older times.
const vgpu_operation_record *vgpu_operation_at(const vgpu_checks *checks, uint32_t time);
bool vgpu_block_turn_at(const vgpu_checks *checks, uint32_t time, vgpu_block_turn *turn);

// Whether the current operation has waited for the one that was running at an earlier time.
bool vgpu_waited_for(const vgpu_checks *checks, uint32_t time);

#endif
