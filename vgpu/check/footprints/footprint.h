// A footprint is all that one block did to one region of global memory, apart from where and when.
// The blocks of a regular kernel share a few, so each is checked once and stored once.
#ifndef VGPU_CHECK_FOOTPRINTS_FOOTPRINT_H
#define VGPU_CHECK_FOOTPRINTS_FOOTPRINT_H

#include "exec/events.h"

enum { ACCESS_KINDS = ACCESS_ATOMIC + 1 };

// One warp's access, with all that the race checker needs to know of it.
typedef struct {
    const vgpu_pattern *pattern; // a lasting one
    const vgpu_instruction *instruction;
    int64_t origin; // from that of the block's first access to the region
    uint16_t warp;
    uint16_t time, block_synced, warp_synced; // from the block's start
} vgpu_logged_access;

// The bytes from `start` up to `end`. Zeros are no bytes.
typedef struct {
    int64_t start, end;
} vgpu_byte_range;

typedef struct {
    vgpu_byte_range *ranges; // in order, and apart
    uint32_t count;
} vgpu_byte_ranges;

typedef struct vgpu_block_footprint {
    uint64_t hash;
    struct vgpu_block_footprint *next; // in its bucket
    vgpu_byte_range read, written;     // hulls; atomics count as writes
    bool writes_part_of_word, reads_own_writes;
    // A footprint that only reads has no `bytes` until they are asked for.
    bool has_bytes;
    vgpu_byte_ranges bytes[ACCESS_KINDS];
    int64_t tile_width; // if it only stores, and all its ranges are equally long: that; else 0
    uint32_t count;
    vgpu_logged_access accesses[];
} vgpu_block_footprint;

uint64_t vgpu_hash_accesses(const vgpu_logged_access *accesses, uint32_t count);

// NULL unless program order and whole barriers alone show that the block does not race with itself.
// Adds to `work` what that cost, in runs of lanes to sort.
vgpu_block_footprint *vgpu_new_footprint(const vgpu_logged_access *accesses, uint32_t count,
                                         uint64_t *work);
void vgpu_free_footprint(vgpu_block_footprint *footprint);

void vgpu_find_footprint_bytes(vgpu_block_footprint *footprint);

// The memory that it takes.
uint64_t vgpu_footprint_size(const vgpu_block_footprint *footprint);

static inline bool is_empty_range(vgpu_byte_range range) {
    return range.start == range.end;
}

static inline bool ranges_meet(vgpu_byte_range a, vgpu_byte_range b) {
    return !is_empty_range(a) && !is_empty_range(b) && a.start < b.end && b.start < a.end;
}

static inline vgpu_byte_range shifted_range(vgpu_byte_range range, int64_t distance) {
    return (vgpu_byte_range){range.start + distance, range.end + distance};
}

static inline vgpu_byte_range hull_of_ranges(vgpu_byte_range a, vgpu_byte_range b) {
    if (is_empty_range(a) || is_empty_range(b))
        return is_empty_range(a) ? b : a;
    return (vgpu_byte_range){a.start < b.start ? a.start : b.start, a.end > b.end ? a.end : b.end};
}

#endif
