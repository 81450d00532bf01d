// Happens-before between threads: the PTX ISA's causality order. This file has its barriers and
// fences, and flags.h its release and acquire patterns.
//
// One thing runs at a time, and logical time ticks at every synchronising operation, so an access
// is known by its thread and time. The invariant: an earlier access X precedes a thread's next
// operation in causality order exactly when one of these holds.
//
//   Program order   X is the thread's own.
//   Stream order    X belongs to an operation that the launch has waited for (history.h).
//   Barriers        X is its block's and before `block_synced`; or warp w's and before `warps[w]`;
//                   or its warp's and before `warp_synced`; or lane l's and before `lanes[own][l]`.
//   Synchronises    A `known` clock, of the thread or of its block, covers X. These hold what was
//   with            before a release pattern that synchronised with an acquire pattern before now.
//   Observation     X is a strong write, and a morally strong read before now saw it or a later
//                   one. A `known` clock then covers X's word. An atomic that observes others
//                   takes their place in the shadow, to the same effect.
//
// The scalars are all that a kernel without fences or flags needs, and it makes no clocks.
#ifndef VGPU_CHECK_ORDER_H
#define VGPU_CHECK_ORDER_H

#include "check/history.h"
#include "check/vector_clock.h"
#include "exec/events.h"

// A kernel cannot tell the device's scope from the system's.
enum { IN_BLOCK, IN_CLUSTER, IN_DEVICE, SCOPES };

static inline int reach_of(vgpu_ordering ordering) {
    if (ordering.scope == SCOPE_CLUSTER)
        return IN_CLUSTER;
    return ordering.scope == SCOPE_BLOCK ? IN_BLOCK : IN_DEVICE;
}

// One clock in two parts. What came through flags stays as it came, so that it stays cheap to join
// with their later clocks.
typedef struct {
    vgpu_vector_clock *acquired, *own;
} vgpu_knowledge;

// All of this passes through a barrier to the threads on its other side.
typedef struct {
    vgpu_knowledge known;
    // What was before a releasing fence of each scope. A strong write completes the release
    // pattern.
    vgpu_knowledge fenced[SCOPES];
    // What strong reads have seen released. A fence of that scope completes the acquire pattern.
    vgpu_vector_clock *pending[SCOPES];
} vgpu_causality;

// A word that the thread changed by an exchange. It was a lock if the thread changes it back.
typedef struct {
    uint64_t address, free_value;
    uint32_t taken_at;
    uint32_t acquired_at[SCOPES]; // by the first fence after that; 0 until there is one
} vgpu_held_lock;

enum { TRACKED_LOCKS = 4 };

typedef struct {
    vgpu_causality causality;
    uint32_t fenced_at[SCOPES];          // the thread's own part of `fenced`
    vgpu_held_lock locks[TRACKED_LOCKS]; // the latest first
} vgpu_thread_order;

// A stretch of time in which one block ran, and whether all of it precedes this whole warp.
typedef struct {
    uint32_t start, end;
    bool is_ordered;
} vgpu_span;

typedef struct {
    uint32_t block_synced, warp_synced;
    uint32_t lanes_met; // the latest barrier of only some lanes
    // From this time to the block's turn, accesses are by other blocks that nothing can order.
    uint32_t strangers_since;
    bool asks_spans; // some earlier turns may be ordered before this one
    struct {
        uint32_t time, warp;
    } known_access; // the latest found to precede the whole block; its neighbours are asked for
                    // next
    vgpu_span span; // the latest that was asked for
    uint32_t with_clocks, unshared;    // lanes of `threads` that hold any; that hold some alone
    vgpu_thread_order *threads;        // NULL until one is needed
    vgpu_vector_clock *finished_reads; // flags.h
    uint32_t warps[MOST_WARPS];
    uint32_t lanes[LANES][LANES];
    uint32_t met_with[LANES]; // at each lane's latest such barrier; their rows of `lanes` are equal
} vgpu_order;

// What the warps that have reached a barrier with a thread count bring to it.
typedef struct {
    vgpu_causality causality;
    uint32_t warps[MOST_WARPS];
} vgpu_barrier_arrivals;

typedef struct {
    uint32_t born; // the time of its start, which tells blocks apart
    bool has_clocks;
    vgpu_causality causality; // of all its threads
    vgpu_vector_clock *finished_reads;
    vgpu_barrier_arrivals *arrivals; // by barrier; NULL until one is needed
} vgpu_block_order;

// What a kernel's instructions allow, which spares most kernels most of the work.
typedef struct {
    bool releases;        // it has a release pattern
    bool has_block_scope; // or the cluster's, on a fence or an atomic
    bool looks_back;      // it has a barrier, and spins on flags that strong stores set
} vgpu_kernel_order;

vgpu_kernel_order vgpu_study_ordering(vgpu_checks *checks, const vgpu_kernel *kernel);

// The actors of a clock.
enum { ACTOR_WARPS = MOST_WARPS * LANES, ACTOR_BLOCK = ACTOR_WARPS + MOST_WARPS, ACTOR_BITS = 11 };

// `member` is a thread, ACTOR_WARPS plus a warp, or ACTOR_BLOCK.
static inline uint64_t actor_in_block(uint32_t born, uint32_t member) {
    return (uint64_t)born << ACTOR_BITS | member;
}

static inline uint64_t actor_of_timeline(uint32_t timeline) {
    return actor_in_block(0, timeline);
}

// Asynchronous copies, which outlast the instructions that issue them. `member` is a thread,
// ACTOR_WARPS plus a warp, or ACTOR_BLOCK plus the number of the mbarrier that they complete on.
static inline uint64_t actor_of_copies(uint32_t born, uint32_t member) {
    return 1ULL << 62 | (uint64_t)born << 28 | (member & ((1U << 28) - 1));
}

// A whole launch, by the time at which it began.
static inline uint64_t actor_of_launch(uint32_t began) {
    return 1ULL << 61 | began;
}

static inline uint64_t actor_of_word(uint64_t address) {
    return 1ULL << 63 | address / 4;
}

void vgpu_order_block_turn(vgpu_block *block, bool is_first);
void vgpu_forget_block_order(vgpu_block *block); // frees its clocks and its warps'
void vgpu_order_barrier(vgpu_block *block, uint32_t id, uint32_t waiting, bool is_whole);

// For mbarriers and a cluster's barrier. Lanes that do not release give only what they have fenced,
// and those that do not acquire get the rest with their next fence.
void vgpu_release_into(vgpu_causality *into, const vgpu_warp *warp, uint32_t lanes, bool releases);
void vgpu_acquire_from(const vgpu_causality *from, const vgpu_warp *warp, uint32_t lanes,
                       bool acquires);
void vgpu_join_causality(vgpu_causality *into, const vgpu_causality *from);
void vgpu_clear_causality(vgpu_causality *causality);

// For changing it.
vgpu_thread_order *vgpu_order_of_thread(const vgpu_warp *warp, uint32_t lane);

// Adds all that precedes the lane's next operation, apart from its own accesses.
void vgpu_add_predecessors(const vgpu_warp *warp, uint32_t lane, vgpu_knowledge *into);

// Adds the operations that a stream's clock has waited for.
void vgpu_add_timelines(vgpu_vector_clock **into, const vgpu_clock *waited);

// Whether the lane's `known` clocks cover what an actor did at a time.
bool vgpu_knows(const vgpu_warp *warp, uint32_t lane, uint64_t actor, uint32_t time);

// Whether a read at that time was over before a flag was set that the warp has seen (flags.h).
bool vgpu_read_has_finished(const vgpu_warp *warp, uint32_t time);

// Sets the warp's `span` to one that holds a time before the block's turn.
void vgpu_find_span(const vgpu_warp *warp, uint32_t time);

typedef enum { ORDERED, SAME_WARP, SAME_BLOCK, OTHER_BLOCK, OTHER_STREAM } vgpu_relation;

// How what `thread` did at `time` stands to what this lane does now.
vgpu_relation vgpu_relation_to(const vgpu_warp *warp, uint32_t lane, uint32_t time, uint32_t thread,
                               bool in_shared_memory);

#endif
