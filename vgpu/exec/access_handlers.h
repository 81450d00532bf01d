// Loads, stores and atomics in the usual case: the whole warp inside one region.
//
// A call for every access would be too slow, so the observers compile this file:
// they define the two inline functions below, and include
// this once for each vector instruction set.
#ifndef VGPU_EXEC_ACCESS_HANDLERS_H
#define VGPU_EXEC_ACCESS_HANDLERS_H

#include "exec/access.h"
#include "exec/variants.h"

// Before memory changes.
HOT void vgpu_on_access(const vgpu_access *access);

// After a volatile or atomic access. `changed` are the lanes of an atomic that changed memory.
HOT void vgpu_on_strong_access(const vgpu_access *access, uint32_t changed);

HOT vgpu_site_cache *cache_of(const vgpu_access *access) {
    return &access->warp->site_caches[access->instruction->operands[SITE_NUMBER]];
}

// False when some lane is too far from the first for 32 bits.
HOT bool distances_from_first(uint32_t distances[LANES], const void *addresses, uint32_t mask,
                              bool is_short) {
    uint64_t first = lane_value(addresses, first_lane(mask), !is_short);
    uint32_t beyond[LANES];
    FOR_ALL_LANES (lane) {
        uint64_t distance = lane_value(addresses, lane, !is_short) - first;
        distances[lane] = (uint32_t)distance;
        beyond[lane] = is_short ? 0 : (distance + PATTERN_REACH) >> 32;
    }
    return is_short || !any_not_zero(beyond, mask);
}

HOT const vgpu_pattern *pattern_of(const vgpu_warp *warp, vgpu_site_cache *cache,
                                   const uint32_t distances[LANES], uint64_t key) {
    uint32_t mask = (uint32_t)key, differences[LANES];
    FOR_ALL_LANES (lane)
        differences[lane] = distances[lane] ^ cache->pattern->from_first[lane];
    if (__builtin_expect(cache->pattern->key == key && !any_not_zero(differences, mask), 1))
        return cache->pattern;
    uint32_t active[LANES];
    FOR_ALL_LANES (lane)
        active[lane] = mask & LANE_BIT[lane] ? distances[lane] : 0;
    const vgpu_pattern *found = WIDE(vgpu_find_pattern)(warp->block->launch, active, key);
    return found ? cache->pattern = found : NULL;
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
    if (!access->plain_shared_load && RARELY(first < DEVICE_WINDOW)) {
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
    uint32_t distances[LANES];
    uint64_t first = address_of(warp, instruction, first_lane(mask), is_short);
    vgpu_region *region = region_of(warp, cache, first);
    const vgpu_pattern *pattern = NULL;
    if (region && !(first & (size - 1)) &&
        distances_from_first(distances, operand_of(warp, instruction, ADDRESS), mask, is_short))
        pattern = pattern_of(warp, cache, distances, pattern_key(mask, size, first));
    if (RARELY(!pattern || !announce(access, region, pattern, first))) {
        vgpu_access_in_parts(warp, instruction, mask);
        cache->found_in = NULL;
        return false;
    }
    cache->found_in = region;
    cache->found_base = first - instruction->immediate;
    return true;
}

HOT uint8_t *origin_of(const vgpu_access *access) {
    return access->region->bytes + access->origin;
}

HOT void count_poll(const vgpu_access *access) {
    uint64_t address = access->region->address + access->origin;
    if (address != cache_of(access)->polled_address)
        access->warp->polls++;
    else if (access->region->kind == REGION_SHARED)
        access->warp->polls += REPEATED_POLL;
    else
        access->warp->outside_polls += REPEATED_POLL;
    cache_of(access)->polled_address = address;
}

HOT void load_word(const vgpu_access *access, uint32_t mask) {
    const vgpu_pattern *pattern = access->pattern;
    uint32_t *to = words_of(access->warp, access->instruction, 0), words[LANES];
    if (pattern->contiguous) {
        put_words(to, origin_of(access), ALL_LANES);
        return;
    }
    if (pattern->uniform) {
        FOR_ALL_LANES (lane)
            words[lane] = *(const uint32_t *)origin_of(access);
    } else {
        gather_words(words, origin_of(access), pattern->offsets, pattern->span);
    }
    put_words(to, words, mask);
}

HOT void load_elements(const vgpu_access *access, uint32_t mask, uint32_t size) {
    const uint8_t *origin = origin_of(access);
    const bool is_signed = access->site->is_signed;
    for (int element = 0; element < access->site->elements; element++, origin += size) {
        void *to = operand_of(access->warp, access->instruction, element);
        FOR_EACH_LANE (lane, mask) {
            uint64_t value = read_element(origin + access->pattern->offsets[lane], size);
            set_lane(to, lane, size == 8, size < 4 ? extend(value, 8 * size, is_signed) : value);
        }
    }
}

HOT void store_elements(const vgpu_access *access, uint32_t mask, uint32_t size) {
    uint8_t *origin = origin_of(access);
    for (int element = 0; element < access->site->elements; element++, origin += size) {
        const void *from = operand_of(access->warp, access->instruction, element);
        FOR_EACH_LANE (lane, mask)
            write_element(origin + access->pattern->offsets[lane], size,
                          lane_value(from, lane, size == 8));
    }
}

HOT void store_word(const vgpu_access *access, uint32_t mask) {
    if (access->pattern->contiguous)
        put_words(origin_of(access), words_of(access->warp, access->instruction, 0), ALL_LANES);
    else
        store_elements(access, mask, 4);
}

HOT void move_elements(const vgpu_access *access, uint32_t mask, uint32_t size) {
    if (access->site->kind == ACCESS_STORE)
        store_elements(access, mask, size);
    else
        load_elements(access, mask, size);
}

// The commonest atomic by far, without a call for each lane.
HOT uint32_t add_to_words(const vgpu_access *access, uint32_t mask) {
    uint32_t *result = words_of(access->warp, access->instruction, 0);
    const uint32_t *addends = words_of(access->warp, access->instruction, 1);
    const uint32_t changed = lanes_not_zero(addends) & mask, *offsets = access->pattern->offsets;
    uint8_t *origin = origin_of(access);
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

HOT void any_access(const vgpu_access *access, uint32_t mask) {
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
    if (size == 4)
        move_elements(access, mask, 4);
    else if (size == 8)
        move_elements(access, mask, 8);
    else if (size == 2)
        move_elements(access, mask, 2);
    else
        move_elements(access, mask, 1);
    if (site->strength != STRENGTH_WEAK)
        vgpu_on_strong_access(access, 0);
}

#define ACCESS_HANDLER(name, move, size, is_short, is_plain_shared_load)                           \
    static void name(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {        \
        vgpu_access access = {warp, instruction, instruction->site,                                \
                              .plain_shared_load = (is_plain_shared_load)};                        \
        if (locate(&access, mask, size, is_short))                                                 \
            move(&access, mask);                                                                   \
    }

ACCESS_HANDLER(load_shared_word, load_word, 4, true, true)
ACCESS_HANDLER(load_generic_word, load_word, 4, false, false)
ACCESS_HANDLER(store_shared_word, store_word, 4, true, false)
ACCESS_HANDLER(store_generic_word, store_word, 4, false, false)
ACCESS_HANDLER(access_shared, any_access, instruction->site->size, true, false)
ACCESS_HANDLER(access_generic, any_access, instruction->site->size, false, false)

HOT void follow_leader(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask,
                       bool is_short) {
    const vgpu_site_cache *leader = &warp->site_caches[instruction->site->leader];
    vgpu_access access = {warp, instruction, instruction->site, .plain_shared_load = is_short};
    if (leader->found_in && pattern_lanes(leader->pattern) == mask &&
        announce(&access, leader->found_in, leader->pattern,
                 leader->found_base + instruction->immediate))
        load_word(&access, mask);
    else
        (is_short ? load_shared_word : load_generic_word)(warp, instruction, mask);
}

static void load_next_shared_word(vgpu_warp *warp, const vgpu_instruction *instruction,
                                  uint32_t mask) {
    follow_leader(warp, instruction, mask, true);
}

static void load_next_generic_word(vgpu_warp *warp, const vgpu_instruction *instruction,
                                   uint32_t mask) {
    follow_leader(warp, instruction, mask, false);
}

vgpu_handler *WIDE(vgpu_access_handler)(const vgpu_site *site) {
    if (!is_plain_word(site))
        return site->short_address ? access_shared : access_generic;
    if (site->has_leader)
        return site->short_address ? load_next_shared_word : load_next_generic_word;
    if (site->kind == ACCESS_LOAD)
        return site->short_address ? load_shared_word : load_generic_word;
    return site->short_address ? store_shared_word : store_generic_word;
}

#endif
