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
    bool in_place, has_atomics;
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

enum { HELD_WORDS_BYTES = sizeof(vgpu_held_store) + sizeof(uint32_t[LANES]) };

// Whether so many stores like this one are of words, and need only be copied into the buffer.
HOT bool can_simply_hold(const vgpu_access *access, size_t count) {
    const vgpu_held_stores *held = access->warp->held;
    return access->known.stores_word && !held->in_place && access->region->shadow &&
           held->next + (count - 1) * HELD_WORDS_BYTES <= held->limit;
}

// For a store like `model`, at this origin. Returns where the next one goes.
HOT uint8_t *hold_words(uint8_t *place, const vgpu_access *model, const vgpu_pattern *lasting,
                        uint64_t origin, const uint32_t words[LANES]) {
    vgpu_held_store *store = (vgpu_held_store *)place;
    const uint8_t *bytes = model->region->bytes + origin;
    *store = (vgpu_held_store){model->region, origin, lasting, model->site};
    put_words(store->values, words, ALL_LANES);
    // The memory can then come into the cache while the interpreter works.
    __builtin_prefetch(bytes, 0, 2);
    __builtin_prefetch(bytes + 64, 0, 2);
    return place + HELD_WORDS_BYTES;
}

HOT void hold_store(const vgpu_access *access) {
    if (RARELY(!can_simply_hold(access, 1))) {
        const vgpu_access copy = *access;
        vgpu_hold_any_store(&copy);
        return;
    }
    vgpu_held_stores *held = access->warp->held;
    held->next = hold_words(held->next, access, lasting_pattern(access), access->origin,
                            words_of(access->warp, access->instruction, 0));
}

#endif
