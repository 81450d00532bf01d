#include "exec/held_stores.h"

#include <stdlib.h>

// The most that a worker holds. Pages that it does not reach cost nothing.
enum { BUFFER_BYTES = 16 << 20, LARGEST_STORE = sizeof(vgpu_held_store) + 4 * LANES * 8 };

vgpu_held_stores vgpu_new_held_stores(void) {
    uint8_t *start = vgpu_needed(aligned_alloc(64, BUFFER_BYTES));
    return (vgpu_held_stores){start, start, start + BUFFER_BYTES - LARGEST_STORE,
                              .in_place = false};
}

static uint32_t element_size(const vgpu_site *site) {
    return site->size / site->elements;
}

static size_t register_bytes(const vgpu_site *site) {
    return LANES * (site->size == 8 * site->elements ? 8 : 4);
}

// An atomic's values are its operands 1 and 2.
static uint32_t register_count(const vgpu_site *site) {
    return site->kind == ACCESS_ATOMIC ? 2 : site->elements;
}

static size_t size_when_held(const vgpu_site *site) {
    return sizeof(vgpu_held_store) + register_count(site) * register_bytes(site);
}

static uint8_t *origin_of(const vgpu_held_store *store) {
    return store->region->bytes + store->origin;
}

static bool is_run_of_words(const vgpu_held_store *store) {
    return store->site->size == 4 && store->site->elements == 1 &&
           store->pattern->layout == LAYOUT_CONTIGUOUS;
}

// Doing this twice changes nothing, since the lanes do not overlap.
HOT void swap_elements(vgpu_held_store *store, uint32_t size) {
    for (size_t element = 0; element < store->site->elements; element++) {
        uint8_t *values = store->values + element * LANES * (size == 8 ? 8 : 4);
        uint8_t *origin = origin_of(store) + element * size;
        FOR_EACH_LANE (lane, pattern_lanes(store->pattern)) {
            uint8_t *bytes = origin + store->pattern->offsets[lane];
            const uint64_t replaced = read_element(bytes, size);
            write_element(bytes, size, lane_value(values, lane, size == 8));
            set_lane(values, lane, size == 8, replaced);
        }
    }
}

static void swap_with_memory(vgpu_held_store *store, uint32_t size) {
    if (is_run_of_words(store)) {
        uint32_t replaced[LANES];
        memcpy(replaced, origin_of(store), sizeof replaced);
        memcpy(origin_of(store), store->values, sizeof replaced);
        memcpy(store->values, replaced, sizeof replaced);
    } else if (size == 4) {
        swap_elements(store, 4);
    } else {
        swap_elements(store, size);
    }
}

void vgpu_undo_stores(const vgpu_held_stores *held) {
    const size_t most = (held->next - held->start) / sizeof(uint32_t[LANES]);
    vgpu_held_store **stores = vgpu_needed(calloc(most + 1, sizeof(vgpu_held_store *)));
    size_t count = 0;
    for (uint8_t *at = held->start; at < held->next; at += size_when_held(stores[count++]->site))
        stores[count] = (vgpu_held_store *)at;
    while (count--)
        swap_with_memory(stores[count], element_size(stores[count]->site));
    free(stores);
}

void vgpu_hold_any_store(const vgpu_access *access) {
    vgpu_held_stores *held = access->warp->held;
    const vgpu_site *site = access->site;
    if (held->next > held->limit || !access->region->shadow)
        vgpu_spoil_batch(access->warp);
    const uint32_t size = element_size(site);
    const int first = site->kind == ACCESS_ATOMIC ? 1 : 0;
    vgpu_held_store *store = (vgpu_held_store *)held->next;
    *store = (vgpu_held_store){access->region, access->origin, lasting_pattern(access), site};
    for (uint32_t i = 0; i < register_count(site); i++)
        memcpy(store->values + i * register_bytes(site),
               operand_of(access->warp, access->instruction, first + (int)i), register_bytes(site));
    if (held->in_place && (site->kind == ACCESS_ATOMIC || store->pattern->overlaps))
        vgpu_spoil_batch(access->warp);
    if (held->in_place)
        swap_with_memory(store, size);
    held->has_atomics |= site->kind == ACCESS_ATOMIC;
    held->next += size_when_held(site);
}

static void apply_atomic(const vgpu_held_store *store) {
    const uint32_t size = store->site->size;
    vgpu_update *update = store->site->update_global;
    FOR_EACH_LANE (lane, pattern_lanes(store->pattern)) {
        uint8_t *bytes = origin_of(store) + store->pattern->offsets[lane];
        const uint64_t b = lane_value(store->values, lane, size == 8);
        const uint64_t c = lane_value(store->values + register_bytes(store->site), lane, size == 8);
        if (store->region->address < DEVICE_WINDOW)
            vgpu_update_host_memory(bytes, size, update, b, c);
        else
            write_element(bytes, size, update(read_element(bytes, size), b, c));
    }
}

HOT void apply_elements(const vgpu_held_store *store, uint32_t size) {
    for (size_t element = 0; element < store->site->elements; element++) {
        const uint8_t *values = store->values + element * LANES * (size == 8 ? 8 : 4);
        uint8_t *origin = origin_of(store) + element * size;
        FOR_EACH_LANE (lane, pattern_lanes(store->pattern))
            write_element(origin + store->pattern->offsets[lane], size,
                          lane_value(values, lane, size == 8));
    }
}

// A row is as long as the vectors in use, which have at least this many words.
static void apply_rows(const vgpu_held_store *store) {
    enum { WORDS = 4 };
    uint8_t *origin = origin_of(store);
    const uint32_t *offsets = store->pattern->offsets, *values = (const uint32_t *)store->values;
    for (int lane = 0; lane < LANES; lane += WORDS)
        memcpy(origin + offsets[lane], values + lane, sizeof(uint32_t[WORDS]));
}

static void apply(const vgpu_held_store *store) {
    const vgpu_site *site = store->site;
    if (site->kind == ACCESS_ATOMIC)
        apply_atomic(store);
    else if (site->size == 4 && site->elements == 1 && store->pattern->layout == LAYOUT_ROWS)
        apply_rows(store);
    else if (site->size == 4 * site->elements)
        apply_elements(store, 4);
    else
        apply_elements(store, element_size(site));
}

void vgpu_apply_held_stores(const vgpu_gpu *gpu, const uint8_t *from, const uint8_t *to) {
    const vgpu_batch_hooks *hooks = gpu->hooks.in_batches;
    while (from < to) {
        const vgpu_held_store *store = (const vgpu_held_store *)from;
        if (hooks)
            hooks->before_held_store(gpu->hooks.context, store);
        if (store->site->kind == ACCESS_STORE && is_run_of_words(store)) {
            memcpy(origin_of(store), store->values, sizeof(uint32_t[LANES]));
            from += HELD_WORDS_BYTES;
        } else {
            apply(store);
            from += size_when_held(store->site);
        }
    }
}
