// Whether a block's loads and stores of shared memory race, from one whole barrier to the next,
// follows from the accesses alone, and most kernels make the same ones again and again. So each
// sequence that the race filter has cleared is kept, in a tree whose root is the barrier. While a
// block only repeats one, nothing is checked or recorded. When it departs from it, the shadows first
// catch up with what it has repeated.
#ifndef VGPU_CHECK_PROOFS_H
#define VGPU_CHECK_PROOFS_H

#include "exec/events.h"

// All that the race filter asks about one access.
typedef struct {
    vgpu_forecast forecast;
    uint32_t warp;
    uint32_t warp_synced; // ticks from the block's barrier to a later one of the warp, or 0
} vgpu_shared_access;

typedef struct vgpu_proof_node {
    vgpu_shared_access access;
    struct vgpu_proof_node *next; // the child that followed last time, or a blank node
    uint32_t time;                // when it last ran
    uint32_t parent;              // its number
} vgpu_proof_node;

// A launch's tree. Starts as zeros.
typedef struct {
    vgpu_proof_node *nodes;
    uint32_t *branches; // a hash table of the nodes that have siblings
    uint32_t count;
    uint32_t pattern_expiries, dynamic_shared_bytes; // as of its first node
} vgpu_proofs;

// How far the running block has come. Starts as zeros.
typedef struct {
    vgpu_proofs *proofs;
    vgpu_proof_node *position; // NULL when the shadows are up to date, until the next barrier
    vgpu_proof_node *recorded; // the shadows know the accesses up to this one
    uint32_t pattern_expiries;
} vgpu_proof_trail;

void vgpu_free_proofs(vgpu_proofs *proofs);

// At the start of a block, and after each whole barrier.
void vgpu_start_trail(const vgpu_block *block);

// For a weak load or store that is not the one expected. If it has been cleared at this point
// before, moves on to it. Otherwise brings the shadows up to date, and returns false.
bool vgpu_find_proof(const vgpu_access *access);

// The race filter has cleared and recorded that access.
void vgpu_extend_proof(const vgpu_access *access);

// Brings the shadows up to date, and leaves the rest up to the next barrier to the race filter.
void vgpu_leave_trail(struct vgpu_checks *checks);

#endif
