// Asynchronous copies: cp.async, bulk copies and reductions, st.async and red.async.
//
// A copy is made of ordinary loads and stores, its *steps*, so that every observer sees it. They
// run when it is issued. But what it stores in shared memory is then held back, and *lands* only
// when a thread has waited for it. A program that forgets to wait thus goes wrong, as on a card.
#ifndef VGPU_EXEC_ASYNC_COPIES_H
#define VGPU_EXEC_ASYNC_COPIES_H

#include "exec/async/mbarriers.h"

enum { BULK_ALIGNMENT = 16 };

// The steps follow the copy's instruction in the code, where their guard has them skipped.
enum {
    STEP_WRITE = 1, // a store or an atomic
    STEP_READ,
    // For a cp.async whose source may be short.
    STEP_READ_BYTE,
    STEP_READ_WORDS, // the first of one for each word
};

// The `detail` of a copy's instruction. A slot that it does not have is 0.
typedef struct {
    vgpu_completion completion;
    uint32_t to, from;  // slots of generic addresses, which are the steps' too
    uint32_t size;      // a slot, for a bulk copy
    uint32_t read_size; // a slot: the rest is filled with zeros
    uint32_t barrier;   // a slot
    uint32_t targets;   // a slot: the ranks of a multicast's blocks, as a mask
} vgpu_copy_plan;

typedef enum { DESTINATION, SOURCE, COPY_SIDES } vgpu_copy_side;

// The bytes that some lanes' copies touch. All are valid.
typedef struct {
    uint32_t lanes;
    uint64_t addresses[COPY_SIDES][LANES];
    uint32_t sizes[COPY_SIDES][LANES];
} vgpu_copy_extent;

// What one instruction of one warp has issued.
typedef struct vgpu_copy {
    struct vgpu_copy *next;
    vgpu_warp *warp;
    const vgpu_instruction *instruction;
    vgpu_completion completion;
    uint64_t serial;  // in its warp, from 1
    uint32_t pending; // lanes
    uint32_t groups[LANES];
    vgpu_copy_extent extent;
    struct vgpu_copy_record *record; // the observers' own
    uint32_t held_bytes;             // for each lane; 0 if nothing is held back
    uint8_t held[];
} vgpu_copy;

vgpu_handler vgpu_copy_small;      // cp.async, st.async and red.async
vgpu_handler vgpu_copy_bulk;       // cp.async.bulk and cp.reduce.async.bulk
vgpu_handler vgpu_commit_group;    // `immediate` is the vgpu_completion
vgpu_handler vgpu_wait_for_groups; // likewise; operand 1 is how many may stay in flight
vgpu_handler vgpu_wait_for_reads;  // cp.async.bulk.wait_group.read
vgpu_handler vgpu_fence_async_proxy;

typedef struct {
    const vgpu_warp *warp;
    const vgpu_instruction *instruction;
    uint32_t lane;
} vgpu_waiter;

static inline bool vgpu_is_tied(const vgpu_copy *copy, const vgpu_tie *tie) {
    return tie->completion == BY_GROUP ? copy->completion == BY_GROUP && copy->serial <= tie->serial
                                       : copy->serial == tie->serial;
}

void vgpu_land_tied_copies(const vgpu_tie *tie, const vgpu_waiter *waiter);
void vgpu_drop_copies(vgpu_block *block);

// For the observers.
void vgpu_on_copy_issued(vgpu_copy *copy);
void vgpu_on_copy_freed(vgpu_copy *copy);
void vgpu_on_copy_forgotten(const vgpu_copy *copy); // it lands with no wait, to make room
// These lanes have waited for their own copies: all of each, or only for the source to be read.
void vgpu_on_copy_awaited(const vgpu_copy *copy, const vgpu_instruction *wait, uint32_t lanes,
                          bool only_source);
// These lanes have waited for other groups.
void vgpu_on_copy_passed_over(const vgpu_copy *copy, const vgpu_instruction *wait, uint32_t lanes);
// A thread has seen the end of a phase that these lanes' copies were tied to.
void vgpu_on_copy_landed(const vgpu_copy *copy, uint32_t lanes, const vgpu_waiter *waiter);
void vgpu_on_misaligned_bulk_copy(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                                  const char *what, uint64_t excess);
void vgpu_on_proxy_fence(const vgpu_warp *warp);

#endif
