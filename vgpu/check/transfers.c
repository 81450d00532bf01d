#include "check/transfers.h"

#include <search.h>
#include <stdlib.h>

// One timeline's reads, or its writes. Whoever has waited for a transfer has waited for the earlier
// ones of its timeline, so each byte keeps only its latest, and the ranges never overlap.
typedef struct vgpu_transfer_set {
    uint32_t timeline, latest;
    bool writes;
    void *tree;
    struct vgpu_transfer_set *next;
} transfer_set;

// Ranges that overlap are equal.
static int compare(const void *a, const void *b) {
    const vgpu_transfer *left = a, *right = b;
    return (left->start >= right->end) - (right->start >= left->end);
}

static vgpu_transfer *any_overlapping(const transfer_set *set, vgpu_transfer range) {
    vgpu_transfer **found = range.start < range.end ? tfind(&range, &set->tree, compare) : NULL;
    return found ? *found : NULL;
}

static void insert(transfer_set *set, vgpu_transfer transfer) {
    if (transfer.start >= transfer.end)
        return;
    vgpu_transfer *copy = vgpu_needed(malloc(sizeof *copy));
    *copy = transfer;
    vgpu_needed(tsearch(copy, &set->tree, compare));
} // NOLINT(clang-analyzer-unix.Malloc): the tree owns the copy

static transfer_set *set_for(vgpu_transfers *all, uint32_t timeline, bool writes) {
    for (transfer_set *set = all->sets; set; set = set->next)
        if (set->timeline == timeline && set->writes == writes)
            return set;
    transfer_set *set = vgpu_needed(malloc(sizeof *set));
    *set = (transfer_set){.timeline = timeline, .writes = writes, .next = all->sets};
    return all->sets = set;
}

void vgpu_remember_transfer(vgpu_transfers *all, uint32_t timeline, vgpu_transfer transfer) {
    transfer_set *set = set_for(all, timeline, transfer.writes);
    all->latest = set->latest = transfer.time;
    for (vgpu_transfer *old; (old = any_overlapping(set, transfer));) {
        if (old->start == transfer.start && old->end == transfer.end) {
            *old = transfer;
            return;
        }
        tdelete(old, &set->tree, compare);
        insert(set, (vgpu_transfer){old->start, transfer.start, old->time, old->writes});
        insert(set, (vgpu_transfer){transfer.end, old->end, old->time, old->writes});
        free(old);
    }
    insert(set, transfer);
}

void vgpu_forget_transfers(vgpu_transfers *all) {
    while (all->sets) {
        transfer_set *set = all->sets;
        all->sets = set->next;
        tdestroy(set->tree, free);
        free(set);
    }
}

// The lowest in the range whose time is after `seen` and before the range's own.
static const vgpu_transfer *find_between(const transfer_set *set, vgpu_transfer range,
                                         uint32_t seen) {
    const vgpu_transfer *middle = any_overlapping(set, range);
    if (!middle)
        return NULL;
    vgpu_transfer below = range, above = range;
    below.end = middle->start;
    above.start = middle->end;
    const vgpu_transfer *found = find_between(set, below, seen);
    if (found)
        return found;
    return middle->time > seen && middle->time < range.time ? middle
                                                            : find_between(set, above, seen);
}

const vgpu_transfer *vgpu_unawaited_transfer(const vgpu_transfers *all, vgpu_transfer later,
                                             const vgpu_clock *waited) {
    for (const transfer_set *set = all->sets; set; set = set->next) {
        const uint32_t seen = waited->seen[set->timeline];
        if (set->latest <= seen || !(set->writes || later.writes))
            continue;
        const vgpu_transfer *found = find_between(set, later, seen);
        if (found)
            return found;
    }
    return NULL;
}
