// A bulk copy to shared memory must be aligned, so right programs fetch a few bytes more than they
// need, even while a neighbouring block writes those. CUB's transform does so in place. A race on a
// copy's source therefore counts only for the bytes whose copies the block then reads.
#ifndef VGPU_CHECK_ASYNC_FETCHES_H
#define VGPU_CHECK_ASYNC_FETCHES_H

#include "check/race.h"
#include "exec/async/copies.h"

// Starts as zeros.
typedef struct {
    struct vgpu_bulk_fetch *open;
    struct vgpu_postponed_race *postponed; // by the copy that is being issued
} vgpu_fetches;

// Keeps a race of a bulk copy's load for later. Returns false if it must be reported now.
bool vgpu_postpone_race(const vgpu_pair *pair, vgpu_verdict verdict);

void vgpu_open_fetch(const vgpu_copy *copy);

// For every access to shared memory.
void vgpu_note_use_of_fetches(const vgpu_access *access);

// Reports the races on bytes that were read, and has the shadows forget the loads of the others.
void vgpu_settle_fetches(const vgpu_block *block);
void vgpu_drop_fetches(vgpu_fetches *fetches);

#endif
