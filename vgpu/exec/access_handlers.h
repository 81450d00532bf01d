// Loads, stores and atomics in the usual case: the whole warp inside one region.
//
// A call for every access would be too slow, so the observers compile this file:
// they define the two inline functions below, and include
// this once for each vector instruction set.
#ifndef VGPU_EXEC_ACCESS_HANDLERS_H
#define VGPU_EXEC_ACCESS_HANDLERS_H

#include "exec/held_stores.h"
#include "exec/moves.h"
#include "exec/variants.h"

// Before memory changes.
HOT void vgpu_on_access(const vgpu_access *access);

// After a volatile or atomic access. `changed` are the lanes of an atomic that changed memory.
HOT void vgpu_on_strong_access(const vgpu_access *access, uint32_t changed);

HOT vgpu_site_cache *cache_of(const vgpu_access *access) {
    return site_cache_of(access->warp, access->instruction);
}

HOT bool has_pattern(const vgpu_access *access, const vgpu_pattern *pattern, bool is_short) {
    const void *addresses = operand_of(access->warp, access->instruction, ADDRESS);
    if (access->site->is_uniform)
        return pattern->layout == LAYOUT_UNIFORM;
    if (is_short)
        return fits_pattern(addresses, pattern, pattern_lanes(pattern), 0);
    return !access->site->indexing.base &&
           fits_wide_pattern(addresses, pattern, pattern_lanes(pattern));
}

HOT const vgpu_pattern *pattern_of(const vgpu_access *access, const vgpu_region *region,
                                   uint64_t key, bool is_short) {
    // The observers keep pointers to the patterns of shared memory's loads and stores.
    const bool may_be_scratch = region->kind != REGION_SHARED || kind_of(access) == ACCESS_ATOMIC;
    if (access->site->has_leader) {
        const vgpu_pattern *leaders = access->warp->site_caches[access->site->leader].found_pattern;
        if (leaders && leaders->key == key && (may_be_scratch || !leaders->is_scratch))
            return leaders;
    }
    const vgpu_pattern *last = cache_of(access)->pattern;
    if (last->key == key && has_pattern(access, last, is_short))
        return last;
    return WIDE(vgpu_find_pattern)(access->warp, access->instruction, key, may_be_scratch);
}

HOT vgpu_region *region_of(const vgpu_warp *warp, vgpu_site_cache *cache, uint64_t address) {
    if (in_window(address, SHARED_WINDOW))
        return shared_array_near(warp, address);
    if (RARELY(!cache->region || !vgpu_region_holds(cache->region, address, 1)))
        cache->region = vgpu_region_near(gpu_of(warp), address);
    return cache->region;
}

HOT bool announce(vgpu_access *access, vgpu_region *region, const vgpu_pattern *pattern,
                  uint64_t first) {
    if (RARELY(!vgpu_region_holds(region, first + pattern->origin, pattern->span)))
        return false;
    access->region = region;
    access->pattern = pattern;
    access->origin = first + pattern->origin - region->address;
    if (!access->known.is_shared && RARELY(first < DEVICE_WINDOW)) {
        const vgpu_hooks *hooks = &gpu_of(access->warp)->hooks;
        hooks->before_host_access(hooks->context, region, access->origin, pattern->span,
                                  access->site->kind != ACCESS_LOAD);
    }
    vgpu_on_access(access);
    return true;
}

// Finds the access's place and tells the observers. Otherwise runs it in parts, and returns false.
HOT bool locate(vgpu_access *access, uint32_t mask, uint32_t size, bool is_short) {
    vgpu_warp *warp = access->warp;
    const vgpu_instruction *instruction = access->instruction;
    vgpu_site_cache *cache = cache_of(access);
    uint64_t first = address_of(warp, instruction, first_lane(mask), is_short);
    vgpu_region *region = region_of(warp, cache, first);
    const vgpu_pattern *pattern = NULL;
    if (!RARELY(!region || first & (size - 1)))
        pattern = pattern_of(access, region, pattern_key(mask, size, first), is_short);
    if (RARELY(!pattern || !announce(access, region, pattern, first))) {
        vgpu_access_in_parts(warp, instruction, mask);
        cache->found_pattern = NULL;
        return false;
    }
    cache->found_in = region;
    cache->found_pattern = pattern;
    return true;
}

HOT void count_poll(const vgpu_access *access) {
    uint64_t address = access->region->address + access->origin;
    if (address != cache_of(access)->polled_address ||
        access->warp->block->index != cache_of(access)->polling_block)
        access->warp->polls++;
    else if (access->region->kind == REGION_SHARED)
        access->warp->polls += REPEATED_POLL;
    else
        access->warp->outside_polls += REPEATED_POLL;
    cache_of(access)->polled_address = address;
    cache_of(access)->polling_block = access->warp->block->index;
}

// The commonest atomic by far, without a call for each lane.
HOT uint32_t add_to_words(const vgpu_access *access, uint32_t mask) {
    uint32_t *result = words_of(access->warp, access->instruction, 0);
    const uint32_t *addends = words_of(access->warp, access->instruction, 1);
    const uint32_t changed = lanes_not_zero(addends) & mask, *offsets = access->pattern->offsets;
    uint8_t *origin = origin_of(access);
    // The watch does read the results.
    if (mask == ALL_LANES && access->site->result_unused && !gpu_of(access->warp)->watch) {
#pragma GCC unroll 32
        FOR_ALL_LANES (lane)
            *(uint32_t *)(origin + offsets[lane]) += addends[lane];
        return changed;
    }
    FOR_EACH_LANE (lane, mask) {
        uint32_t *word = (uint32_t *)(origin + offsets[lane]), old = *word;
        *word = old + addends[lane];
        result[lane] = old;
    }
    return changed;
}

// Returns the lanes that changed memory.
HOT uint32_t update_lanes(const vgpu_access *access, uint32_t mask, uint32_t size) {
    void *result = operand_of(access->warp, access->instruction, 0);
    const void *b = operand_of(access->warp, access->instruction, 1);
    const void *c = operand_of(access->warp, access->instruction, 2);
    vgpu_update *update = access->region->kind == REGION_SHARED ? access->site->update_shared
                                                                : access->site->update_global;
    const bool on_host = access->region->address < DEVICE_WINDOW;
    if (RARELY(size == 16)) {
        const vgpu_access copy = *access;
        return vgpu_update_128_bits(&copy, mask);
    }
    if (update == vgpu_atomic_add && size == 4 && !on_host)
        return add_to_words(access, mask);
    uint32_t changed = 0;
    FOR_EACH_LANE (lane, mask) {
        uint8_t *bytes = origin_of(access) + access->pattern->offsets[lane];
        uint64_t old = read_element(bytes, size);
        uint64_t b_value = lane_value(b, lane, size == 8), c_value = lane_value(c, lane, size == 8);
        if (RARELY(on_host))
            old = vgpu_update_host_memory(bytes, size, update, b_value, c_value);
        else
            write_element(bytes, size, update(old, b_value, c_value));
        changed |= (uint32_t)(read_element(bytes, size) != old) << lane;
        set_lane(result, lane, size == 8, old);
    }
    return changed;
}

HOT void any_access(const vgpu_access *access, uint8_t *origin, uint32_t mask) {
    const vgpu_site *site = access->site;
    uint32_t size = site->size / site->elements;
    if (site->kind == ACCESS_ATOMIC) {
        uint32_t changed =
            size == 4 ? update_lanes(access, mask, 4) : update_lanes(access, mask, size);
        if (changed) {
            access->warp->block->launch->effects++;
            access->warp->polls += !site->result_unused;
        } else if (!site->result_unused) {
            count_poll(access);
        }
        vgpu_on_strong_access(access, changed);
        return;
    }
    if (site->kind == ACCESS_LOAD && site->strength != STRENGTH_WEAK)
        count_poll(access);
    move_any_elements(access, origin, mask);
    if (site->strength != STRENGTH_WEAK)
        vgpu_on_strong_access(access, 0);
}

// The rest of the arguments say what is known of the access when compiling.
#define ACCESS_HANDLER(name, move, size, ...)                                                      \
    void WIDE(vgpu_##name)(vgpu_warp * warp, const vgpu_instruction *instruction, uint32_t mask) { \
        vgpu_access access = {warp, instruction, instruction->site, .known = {__VA_ARGS__}};       \
        if (!locate(&access, mask, size, access.known.is_shared))                                  \
            return;                                                                                \
        if (is_held_back(&access))                                                                 \
            hold_store(&access);                                                                   \
        else                                                                                       \
            move(&access, origin_of(&access), mask);                                               \
    }

ACCESS_HANDLER(load_shared_word, load_word, 4, .is_shared = true, .loads_word = true)
ACCESS_HANDLER(load_generic_word, load_word, 4, .loads_word = true)
ACCESS_HANDLER(store_shared_word, store_word, 4, .is_shared = true, .stores_word = true)
ACCESS_HANDLER(store_generic_word, store_word, 4, .stores_word = true)
ACCESS_HANDLER(access_shared, any_access, instruction->site->size, .is_shared = true)
ACCESS_HANDLER(access_generic, any_access, instruction->site->size, .is_shared = false)

vgpu_handler *WIDE(vgpu_access_handler)(const vgpu_site *site) {
    const bool is_short = site->short_address;
    if (!is_plain_word(site))
        return is_short ? WIDE(vgpu_access_shared) : WIDE(vgpu_access_generic);
    if (site->kind == ACCESS_LOAD)
        return is_short ? WIDE(vgpu_load_shared_word) : WIDE(vgpu_load_generic_word);
    return is_short ? WIDE(vgpu_store_shared_word) : WIDE(vgpu_store_generic_word);
}

#endif
