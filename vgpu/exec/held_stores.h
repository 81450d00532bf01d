// While blocks run in a batch, global memory does not change. Each worker holds back its blocks'
// stores and atomics, and they are applied in the order of the blocks once the batch is known to
// be sound.
//
// A block that reads what it has stored cannot run like that. Such blocks run *in place*, on one
// worker: their stores happen at once, and the values that they replace are held instead.
#ifndef VGPU_EXEC_HELD_STORES_H
#define VGPU_EXEC_HELD_STORES_H

#include "exec/access.h"
#include "exec/lasting_patterns.h"

typedef struct vgpu_held_store {
    const vgpu_region *region;
    uint64_t origin;             // the pattern's, in the region
    const vgpu_pattern *pattern; // a lasting one
    const vgpu_site *site;
    uint8_t values[]; // a copy of each register that it takes values from
} vgpu_held_store;

// One after another in a buffer. `limit` leaves room for the largest.
typedef struct vgpu_held_stores {
    uint8_t *start, *next, *limit;
    bool in_place;
} vgpu_held_stores;

vgpu_held_stores vgpu_new_held_stores(void); // free its `start`

void vgpu_hold_any_store(const vgpu_access *access);

void vgpu_apply_held_stores(const vgpu_gpu *gpu, const uint8_t *from, const uint8_t *to);

// Puts back what a batch in place has replaced.
void vgpu_undo_stores(const vgpu_held_stores *held);

HOT bool is_held_back(const vgpu_access *access) {
    return !access->known.is_shared && access->warp->held && kind_of(access) != ACCESS_LOAD &&
           access->region->kind != REGION_SHARED;
}

HOT void hold_store(const vgpu_access *access) {
    vgpu_held_stores *held = access->warp->held;
    if (RARELY(!access->known.stores_word || held->next > held->limit || held->in_place ||
               !access->region->shadow)) {
        const vgpu_access copy = *access;
        vgpu_hold_any_store(&copy);
        return;
    }
    const uint8_t *origin = access->region->bytes + access->origin;
    vgpu_held_store *store = (vgpu_held_store *)held->next;
    *store =
        (vgpu_held_store){access->region, access->origin, lasting_pattern(access), access->site};
    put_words(store->values, words_of(access->warp, access->instruction, 0), ALL_LANES);
    held->next += sizeof *store + sizeof(uint32_t[LANES]);
    // The memory can then come into the cache while the interpreter works.
    __builtin_prefetch(origin, 0, 2);
    __builtin_prefetch(origin + 64, 0, 2);
}

#endif
