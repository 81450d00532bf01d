// What copies, fills and library calls have touched of one region. These are remembered as ranges,
// not word by word, so that a copy costs no more than the copying.
#ifndef VGPU_CHECK_TRANSFERS_H
#define VGPU_CHECK_TRANSFERS_H

#include "check/operations.h"

typedef struct {
    uint64_t start, end;
    uint32_t time;
    bool writes;
} vgpu_transfer;

// Starts as zeros.
typedef struct {
    uint32_t latest; // of all their times
    struct vgpu_transfer_set *sets;
} vgpu_transfers;

void vgpu_remember_transfer(vgpu_transfers *all, uint32_t timeline, vgpu_transfer transfer);
void vgpu_forget_transfers(vgpu_transfers *all);

// One that overlaps `later`, conflicts with it, came before its time and is not in `waited`.
const vgpu_transfer *vgpu_unawaited_transfer(const vgpu_transfers *all, vgpu_transfer later,
                                             const vgpu_clock *waited);

#endif
