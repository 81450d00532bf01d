// A launch in progress: its blocks, their warps, and the paths that a warp's lanes have split into.
#ifndef VGPU_EXEC_WARP_H
#define VGPU_EXEC_WARP_H

#include <setjmp.h>
#include <stdalign.h>

#include "exec/kernel.h"
#include "exec/lanes.h"

enum { MOST_WARPS = 32, BARRIERS = 16 };

typedef enum {
    PATH_READY,
    PATH_YIELDED, // it was spinning, and runs again after the others
    PATH_AT_COLLECTIVE,
    PATH_AT_BARRIER,
    PATH_WAITING, // at a CONTROL_WAIT, which it runs again when woken
} vgpu_path_state;

typedef struct {
    const vgpu_instruction *at;
    uint32_t lanes;
    uint16_t depth; // of calls
    uint16_t state;
} vgpu_path;

// The kernel's registers follow this in memory.
typedef struct vgpu_warp {
    // Registers of every kernel.
    alignas(64) uint64_t frame[LANES]; // the running function's local memory
    uint64_t offered[LANES];           // what lanes show each other in a collective
    uint32_t always;                   // the guard of unguarded instructions
    uint32_t carry;

    struct vgpu_block *block;
    struct vgpu_site_cache *site_caches; // the launch's
    struct vgpu_warp_checks *checks;     // the observers' own
    struct vgpu_held_stores *held;       // NULL unless it runs in a batch
    uint32_t index;
    uint32_t live;          // lanes that exist and have not exited
    uint32_t together;      // lanes in the collective that is running
    uint32_t polls;         // how much it has looked like a spin loop
    uint32_t outside_polls; // the same, for looks at memory that other blocks can change
    bool preempted;         // it has had a long turn
    uint32_t laps;          // backward branches
    uint64_t cycles;        // the cost of all that it has run, by the launch's `cycles_before`
    uint32_t path_count;
    bool is_traced;
    // If it has run only in lockstep so far: where the stretch of code began in which that ended.
    const vgpu_instruction *lockstep_stretch;
    vgpu_path paths[LANES];

    uint8_t *stacks; // one for each lane
    uint32_t stack_bytes;
    uint32_t stack_top[LANES];
    struct vgpu_activation *calls[LANES]; // innermost
    uint64_t call_count; // of recursive calls, which keep registers outside the warp
} vgpu_warp;

typedef struct vgpu_block {
    vgpu_launch *launch;
    struct vgpu_block_checks *checks; // the observers' own
    vgpu_region *shared;
    uint32_t shared_count;
    uint32_t warp_count;
    uint64_t index;
    uint32_t arrivals[BARRIERS]; // warps that passed a bar.arrive
    vgpu_warp *warps[MOST_WARPS];
    struct vgpu_watched_block *watched; // the watch's own
    struct vgpu_async_block *async;     // NULL unless the kernel has ASYNC_FEATURES
    struct vgpu_cluster *cluster;       // NULL unless it has FEATURE_CLUSTERS
    uint32_t rank;                      // in that
} vgpu_block;

// Where a block's warps are once each has had its turn.
typedef struct {
    const vgpu_instruction *barrier; // at which all live ones wait, each as a whole; or NULL
    uint32_t live;                   // one bit for each
    uint64_t cycles;                 // the latest of their clocks
} vgpu_standing;

// A number of warps, and of their threads.
typedef uint64_t vgpu_passage __attribute__((vector_size(16), aligned(8)));
enum { PASSAGE_WARPS, PASSAGE_THREADS };

// How often an instruction ran. Call vgpu_settle_tallies() before reading `runs` or `issues`,
// unless its step is tallied at once (steps.h).
typedef struct {
    uint64_t runs;   // by threads; for control, by warps
    uint64_t issues; // by warps, whether or not any lane passed its guard
    union {
        uint64_t splits;   // of a warp, by a branch
        uint64_t releases; // of a barrier
    };
    vgpu_passage entered; // the stretches of code that began here, less those that ended before it
} vgpu_tally;

// Lets the dispatch loop repeat a site's access to global memory elsewhere in the same region. From
// the first lane's address operand, (operand << shift) + bias is how far the origin lies past
// `lowest`, and that may be `range` at most.
typedef struct {
    uint32_t mask; // of the lanes that it is for; 0 when there is no permit
    uint32_t shift;
    uint64_t bias, range, lowest;
    vgpu_region *region;
    const struct vgpu_pattern *pattern;
    const struct vgpu_pattern *const *known_pattern; // one that the lanes are sure to have, or NULL
} vgpu_permit;

// The words that later warps will probably load at a site, and that have not been looked at yet.
// FORESEEN_AT_ONCE more than these can be read.
typedef struct {
    const uint32_t *next, *end;
} vgpu_foresight;
enum { FORESEEN_AT_ONCE = 24 };

// The words of a region that a site's indices can reach (look_ups.h).
typedef struct {
    const uint8_t *bytes; // of the first entry
    uint64_t address;     // likewise
    uint32_t least_index, last_entry, shift;
    vgpu_foresight *index_source; // NULL if its entries are not to be fetched ahead
} vgpu_table;

// What a load, store or atomic found last time, which is usually what it finds next.
typedef struct vgpu_site_cache {
    vgpu_permit permit;
    void *note; // the observers' own, while it has a permit or gathers
    // Of its latest run, for the accesses that it leads. NULL if that was in parts, or has expired.
    const struct vgpu_pattern *found_pattern;
    vgpu_region *found_in;                  // by its handler, with that pattern
    const struct vgpu_pattern *pattern;     // the latest that was not a scratch one
    vgpu_region *region;                    // the latest outside shared memory
    uint64_t polled_address, polling_block; // no block takes over another's count
    uint64_t group_origin;                  // of the first warp, when it last ran in lockstep
    uint32_t novelties;                     // how far new patterns have outnumbered known ones
    const vgpu_region *gathers_from;        // NULL unless it is irregular, and has one of these:
    vgpu_table table;                       // if its operand is an index
    vgpu_foresight foresight;               // of a walk that `gives_indices`
    struct vgpu_walk *walk;                 // else one to borrow
} vgpu_site_cache;

struct vgpu_launch {
    vgpu_gpu *gpu;
    const vgpu_kernel *kernel;
    vgpu_launch_request request;
    uint32_t block_threads;
    uint64_t grid_blocks;
    vgpu_region *parameters;
    vgpu_region *grid_workspace; // where a cooperative launch keeps its barrier

    // The first `running` are resident, and the first `prepared` fit the request.
    vgpu_block **blocks;
    uint32_t running, prepared, block_count;
    uint64_t blocks_started;
    // The next batch starts no sooner than at this block; `batch_pause` is how far on that was put.
    uint64_t next_batch_at, batch_pause;
    struct vgpu_batch_plan *batch_plan;
    uint32_t watched; // the watch's number for it

    vgpu_tally *tallies;          // by instruction
    uint32_t *cycles_before;      // by instruction: what the observers say all earlier ones cost
    vgpu_site_cache *site_caches; // by site number
    struct vgpu_launch_checks *checks; // the observers' own
    uint64_t effects;                  // atomics that changed memory, and calls of the driver

    const vgpu_instruction *latest_handler; // the latest that could have stopped the launch
    vgpu_place place;
    vgpu_outcome outcome;
    jmp_buf stop;
    vgpu_launch *next, *next_spare;
};

HOT vgpu_gpu *gpu_of(const vgpu_warp *warp) {
    return warp->block->launch->gpu;
}

// From its next instruction on, until `is_traced` is cleared, vgpu_on_step sees all that it does.
HOT void trace_warp(vgpu_warp *warp) {
    warp->is_traced = true;
}

HOT vgpu_site_cache *site_cache_of(const vgpu_warp *warp, const vgpu_instruction *access) {
    return &warp->site_caches[access->operands[SITE_NUMBER]];
}

HOT void *register_at(const vgpu_warp *warp, uint32_t offset) {
    return (char *)warp + offset;
}

HOT void *operand_of(const vgpu_warp *warp, const vgpu_instruction *instruction, int number) {
    return register_at(warp, instruction->operands[number]);
}

HOT uint32_t *words_of(const vgpu_warp *warp, const vgpu_instruction *instruction, int number) {
    return operand_of(warp, instruction, number);
}

HOT uint64_t *double_words_of(const vgpu_warp *warp, const vgpu_instruction *instruction,
                              int number) {
    return operand_of(warp, instruction, number);
}

// A predicate register is one mask.
HOT uint32_t predicate_of(const vgpu_warp *warp, const vgpu_instruction *instruction, int number) {
    return *words_of(warp, instruction, number);
}

HOT uint32_t passing_guard(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    return lanes & (*(uint32_t *)register_at(warp, at->guard) ^ at->guard_flip);
}

HOT void put_predicate(uint32_t *to, uint32_t value, uint32_t mask) {
    *to = (*to & ~mask) | (value & mask);
}

// Registers of 32 bits or fewer hold a word for each lane; narrower types ignore the upper bits.
HOT uint64_t lane_value(const void *lanes, uint32_t lane, bool is_64_bits) {
    return is_64_bits ? ((const uint64_t *)lanes)[lane] : ((const uint32_t *)lanes)[lane];
}

HOT void set_lane(void *lanes, uint32_t lane, bool is_64_bits, uint64_t value) {
    if (is_64_bits)
        ((uint64_t *)lanes)[lane] = value;
    else
        ((uint32_t *)lanes)[lane] = (uint32_t)value;
}

HOT uint64_t extend(uint64_t value, uint32_t bits, bool is_signed) {
    value <<= 64 - bits;
    return is_signed ? (uint64_t)((int64_t)value >> (64 - bits)) : value >> (64 - bits);
}

// Those that the block has, exited or not.
HOT uint32_t existing_lanes(const vgpu_warp *warp) {
    const uint32_t threads = warp->block->launch->block_threads - warp->index * LANES;
    return threads < LANES ? (1U << threads) - 1 : ALL_LANES;
}

#define FOR_EACH_WARP(warp, list, count)                                                           \
    for (vgpu_warp * warp, *const *next_warp = (list), *const *last_warp = next_warp + (count)-1;  \
         next_warp <= last_warp && ((warp) = *next_warp, 1); next_warp++)

HOT uint32_t live_warps(const vgpu_block *block) {
    uint32_t live = 0;
    for (uint32_t i = 0; i < block->warp_count; i++)
        live |= block->warps[i]->live ? 1U << i : 0;
    return live;
}

// The x, y or z of the index-th thread or block.
HOT uint32_t coordinate(uint64_t index, const uint32_t shape[3], uint32_t axis) {
    for (uint32_t i = 0; i < axis; i++)
        index /= shape[i];
    return index % shape[axis];
}

// launch.c
_Noreturn void vgpu_stop(const vgpu_warp *warp, vgpu_outcome outcome);
vgpu_handler vgpu_run_unsupported; // `detail` names it
void vgpu_note_place(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes);
void vgpu_revoke_permits(const vgpu_launch *launch); // and ends all gathers
void vgpu_free_launches(vgpu_gpu *gpu);

// A worker's copy has no blocks, and counts from zero. It runs a copy of the kernel's code.
vgpu_launch *vgpu_copy_launch(const vgpu_launch *launch, vgpu_gpu *gpu, const vgpu_kernel *kernel);
void vgpu_free_launch_copy(vgpu_launch *copy);
void vgpu_merge_counts(vgpu_launch *launch, vgpu_launch *copy); // and clears the copy's
// For a worker's warp that does what it could not do in any order with other blocks.
_Noreturn void vgpu_spoil_batch(const vgpu_warp *warp);

// batch/ defines this. It finishes as many of the next blocks as it can, which may be none.
void vgpu_run_batches(vgpu_launch *launch);

// tallies.c
void vgpu_settle_tallies(const vgpu_launch *launch); // not while a warp runs

// grid.c
vgpu_outcome vgpu_run_grid(vgpu_launch *launch);

// block.c
vgpu_block *vgpu_new_block(vgpu_launch *launch);
void vgpu_prepare_block(vgpu_block *block); // for the launch's request
void vgpu_start_block(vgpu_block *block, uint64_t index);
bool vgpu_advance_block(vgpu_block *block); // true once finished; false while it spins
void vgpu_free_block(vgpu_block *block);
_Noreturn void vgpu_stop_deadlocked_block(const vgpu_block *block);

// barrier.c
void vgpu_arrive(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lanes);
bool vgpu_release_barriers(vgpu_block *block);
// The quick way, for one at which all live warps wait as a whole. False if it is no plain one.
bool vgpu_release_common_barrier(vgpu_block *block, const vgpu_standing *standing);

// paths.c
void vgpu_add_path(vgpu_warp *warp, vgpu_path path);
bool vgpu_wake_paths(vgpu_warp *warp, vgpu_path_state from);
bool vgpu_force_collective(vgpu_warp *warp);
void vgpu_follow_control(vgpu_warp *warp, vgpu_path path);

// calls.c
void vgpu_reset_stacks(vgpu_warp *warp, const vgpu_routine *kernel);
void vgpu_clear_stacks(vgpu_warp *warp); // so that a block inherits nothing
void vgpu_unwind(vgpu_warp *warp, uint32_t lanes);
void vgpu_call_function(vgpu_warp *warp, vgpu_path path);
void vgpu_return(vgpu_warp *warp, vgpu_path path);
uint8_t *vgpu_frame_bytes(const vgpu_warp *warp, uint32_t lane);

// The program's own line: for an instruction in a toolkit header, that of the call to it.
vgpu_place vgpu_place_of(const vgpu_warp *warp, uint32_t lane, const vgpu_instruction *instruction);

// presets.c
int vgpu_special_register(const char *name); // -1 when there is none
bool vgpu_differs_between_blocks(const vgpu_preset *preset);
void vgpu_fill_launch_presets(vgpu_warp *warp);
void vgpu_fill_block_presets(vgpu_block *block);

#endif
