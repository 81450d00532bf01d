// Whether a block's loads and stores of shared memory race, from one whole barrier to the next,
// follows from the accesses alone, and most kernels make the same ones again and again. So each
// sequence that the race filter has cleared is kept, as a branch of a tree whose root is the
// barrier. While a block only repeats one, nothing is checked or recorded. When it departs from it,
// the shadows first catch up with what it has repeated.
//
// A root also stands for which bytes have been written by then, where that is known. An access
// below it that has once met no unwritten byte never will, and needs no look at the marks either.
#ifndef VGPU_CHECK_PROOFS_H
#define VGPU_CHECK_PROOFS_H

#include "check/counters.h"
#include "exec/events.h"

// An access, with all that the race filter asks about it; or a root.
typedef struct vgpu_proof_node {
    vgpu_forecast forecast; // its mask is 0 if the access must still look at the marks
    vgpu_traffic *traffic;
    struct vgpu_proof_node *next; // the child that followed last time, or a blank node
    uint32_t sibling;             // its number, or 0
    union {
        uint32_t warp_synced; // ticks from the block's barrier to a later one of the warp, or 0
        uint32_t written;     // of a root: see the trail's
    };
    uint32_t time; // when it last ran
} vgpu_proof_node;

// A launch's trees. Starts as zeros.
typedef struct {
    vgpu_proof_node *nodes;
    uint32_t *roots; // a list for each barrier, by instruction, and a last for the block's start
    uint32_t count;  // 0 when they are to be cleared
    uint32_t pattern_expiries, dynamic_shared_bytes; // as of the first node
} vgpu_proofs;

// How far the running block has come. Starts as zeros.
typedef struct {
    vgpu_proof_node *position; // NULL when the shadows are up to date, until the next barrier
    vgpu_proof_node *recorded; // the shadows know the accesses up to this one
    vgpu_proofs *proofs;
    // Which bytes had been written at the latest barrier: none, all, unknown, or those that were
    // once the node with this number had run.
    uint32_t written;
    uint64_t unwritten_bytes; // how many had not
    uint32_t pattern_expiries;
} vgpu_proof_trail;

void vgpu_free_proofs(vgpu_proofs *proofs);

// They point into a block's arrays, so this must come when one is freed.
void vgpu_forget_proofs(vgpu_proofs *proofs);

// After a whole barrier, or with NULL once a new block's marks have been cleared.
void vgpu_start_trail(const vgpu_block *block, const vgpu_instruction *barrier);

// For a weak load or store that is not the one expected. If it has been cleared at this point
// before, moves on to it. Otherwise brings the shadows up to date, and returns false.
bool vgpu_find_proof(const vgpu_access *access);

// The race filter has cleared and recorded that access, whose bytes are still to be marked.
void vgpu_extend_proof(const vgpu_access *access);

// Brings the shadows up to date, and leaves the rest up to the next barrier to the race filter.
void vgpu_leave_trail(struct vgpu_checks *checks);

#endif
