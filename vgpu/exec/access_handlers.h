// Loads, stores and atomics in the usual case: the whole warp inside one region.
//
// A call for every access would be too slow, so the observers compile this file:
// they define the two inline functions below, and include
// this once for each vector instruction set.
#ifndef VGPU_EXEC_ACCESS_HANDLERS_H
#define VGPU_EXEC_ACCESS_HANDLERS_H

#include "exec/held_stores.h"
#include "exec/variants.h"

// Before memory changes.
HOT void vgpu_on_access(const vgpu_access *access);

// After a volatile or atomic access. `changed` are the lanes of an atomic that changed memory.
HOT void vgpu_on_strong_access(const vgpu_access *access, uint32_t changed);

HOT vgpu_site_cache *cache_of(const vgpu_access *access) {
    return &access->warp->site_caches[access->instruction->operands[SITE_NUMBER]];
}

HOT bool fits_pattern(const void *addresses, const vgpu_pattern *pattern, uint32_t mask,
                      bool is_short) {
    const uint64_t first = lane_value(addresses, first_lane(mask), !is_short);
    const uint32_t *words = addresses, *wide = (const uint32_t *)pattern->from_first_wide;
    vgpu_vector differences[2 * LANES / VECTOR_WORDS];
    if (is_short) {
        FOR_EACH_VECTOR(i, LANES)
        differences[i / VECTOR_WORDS] =
            (vector_at(pattern->from_first + i) + (uint32_t)first) ^ vector_at(words + i);
        return !any_in_mask(differences, LANE_BIT, LANES, mask);
    }
    FOR_EACH_VECTOR(i, 2 * LANES)
    differences[i / VECTOR_WORDS] =
        (vgpu_vector)((vgpu_double_vector)vector_at(wide + i) + first) ^ vector_at(words + i);
    return !any_in_mask(differences, LANE_BIT_TWICE, 2 * LANES, mask);
}

HOT const vgpu_pattern *pattern_of(const vgpu_access *access, const vgpu_region *region,
                                   uint64_t key, bool is_short) {
    const vgpu_pattern *last = cache_of(access)->pattern;
    const void *addresses = operand_of(access->warp, access->instruction, ADDRESS);
    if (!RARELY(last->key != key) &&
        (access->site->is_uniform ? last->layout == LAYOUT_UNIFORM
                                  : fits_pattern(addresses, last, (uint32_t)key, is_short)))
        return last;
    // The observers keep pointers to the patterns of shared memory's loads and stores.
    return WIDE(vgpu_find_pattern)(access->warp, access->instruction, key,
                                   region->kind != REGION_SHARED ||
                                       access->site->kind == ACCESS_ATOMIC);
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
        cache->found_in = NULL;
        return false;
    }
    cache->found_in = region;
    cache->found_pattern = pattern;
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

// Reads a word at each lane's offset. `size` is the pattern's.
HOT void load_words(uint32_t *to, const uint8_t *origin, const vgpu_pattern *pattern, uint32_t mask,
                    uint32_t size) {
    vgpu_vector words[LANES / VECTOR_WORDS];
    if (pattern->layout == LAYOUT_CONTIGUOUS && size == 4) {
        put_words(to, origin, ALL_LANES);
        return;
    }
    if (pattern->layout == LAYOUT_ROWS || pattern->layout == LAYOUT_WINDOWS) {
        FOR_EACH_VECTOR(i, LANES)
        words[i / VECTOR_WORDS] =
            vector_pick(origin + pattern->windows[i / VECTOR_WORDS], vector_at(pattern->picks + i));
    } else if (pattern->layout == LAYOUT_UNIFORM) {
        FOR_EACH_VECTOR(i, LANES)
        words[i / VECTOR_WORDS] = (vgpu_vector){0} + *(const uint32_t *)origin;
    } else {
        gather_words((uint32_t *)words, origin, pattern->offsets, pattern->span - (size - 4));
    }
    put_words(to, words, mask);
}

HOT void load_word(const vgpu_access *access, uint32_t mask) {
    load_words(words_of(access->warp, access->instruction, 0), origin_of(access), access->pattern,
               mask, 4);
}

// Inactive lanes read at the origin, which is as far inside the region as any lane.
HOT void load_elements(const vgpu_access *access, uint32_t mask, uint32_t size) {
    const vgpu_pattern *pattern = access->pattern;
    const uint8_t *origin = origin_of(access);
    const bool is_signed = access->site->is_signed;
    const bool is_one_run = pattern->layout == LAYOUT_CONTIGUOUS && access->site->elements == 1;
    for (int element = 0; element < access->site->elements; element++, origin += size) {
        void *to = operand_of(access->warp, access->instruction, element);
        if (size == 4) {
            load_words(to, origin, pattern, mask, access->site->size);
            continue;
        }
        uint64_t values[LANES];
        if (is_one_run) {
            const uint8_t *run = origin + pattern->offsets[0];
            FOR_ALL_LANES (lane)
                set_lane(values, lane, size == 8, read_element(run + lane * size, size));
        } else {
            FOR_ALL_LANES (lane)
                set_lane(values, lane, size == 8,
                         read_element(origin + pattern->offsets[lane], size));
        }
        if (size < 4 && is_signed)
            FOR_ALL_LANES (lane)
                set_lane(values, lane, false,
                         (int32_t)(lane_value(values, lane, false) << (32 - 8 * size)) >>
                             (32 - 8 * size));
        if (size == 8)
            put_double_words(to, values, mask);
        else
            put_words(to, values, mask);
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
    const vgpu_pattern *pattern = access->pattern;
    const uint32_t *from = words_of(access->warp, access->instruction, 0);
    uint8_t *origin = origin_of(access);
    if (pattern->layout == LAYOUT_CONTIGUOUS) {
        put_words(origin, from, ALL_LANES);
    } else if (pattern->layout == LAYOUT_ROWS) {
        FOR_EACH_VECTOR(i, LANES)
        *(vgpu_vector *)(origin + pattern->windows[i / VECTOR_WORDS]) = vector_at(from + i);
    } else {
        FOR_EACH_LANE (lane, mask)
            *(uint32_t *)(origin + pattern->offsets[lane]) = from[lane];
    }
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

HOT bool is_held_back(const vgpu_access *access) {
    return !access->known.is_shared && access->warp->held && kind_of(access) != ACCESS_LOAD &&
           access->region->kind != REGION_SHARED;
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
            move(&access, mask);                                                                   \
    }

ACCESS_HANDLER(load_shared_word, load_word, 4, .is_shared = true, .loads_word = true)
ACCESS_HANDLER(load_generic_word, load_word, 4, .loads_word = true)
ACCESS_HANDLER(store_shared_word, store_word, 4, .is_shared = true, .stores_word = true)
ACCESS_HANDLER(store_generic_word, store_word, 4, .stores_word = true)
ACCESS_HANDLER(access_shared, any_access, instruction->site->size, .is_shared = true)
ACCESS_HANDLER(access_generic, any_access, instruction->site->size, .is_shared = false)

HOT void follow_leader(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask,
                       bool is_short) {
    const vgpu_site_cache *leader = &warp->site_caches[instruction->site->leader];
    vgpu_access access = {warp, instruction, instruction->site,
                          .known = {.is_shared = is_short, .loads_word = true}};
    if (!RARELY(!leader->found_in || pattern_lanes(leader->found_pattern) != mask) &&
        announce(&access, leader->found_in, leader->found_pattern,
                 leader->found_base + instruction->immediate))
        load_word(&access, mask);
    else if (is_short)
        WIDE(vgpu_load_shared_word)(warp, instruction, mask);
    else
        WIDE(vgpu_load_generic_word)(warp, instruction, mask);
}

void WIDE(vgpu_load_next_shared_word)(vgpu_warp *warp, const vgpu_instruction *instruction,
                                      uint32_t mask) {
    follow_leader(warp, instruction, mask, true);
}

void WIDE(vgpu_load_next_generic_word)(vgpu_warp *warp, const vgpu_instruction *instruction,
                                       uint32_t mask) {
    follow_leader(warp, instruction, mask, false);
}

vgpu_handler *WIDE(vgpu_access_handler)(const vgpu_site *site) {
    const bool is_short = site->short_address;
    if (!is_plain_word(site))
        return is_short ? WIDE(vgpu_access_shared) : WIDE(vgpu_access_generic);
    if (site->has_leader)
        return is_short ? WIDE(vgpu_load_next_shared_word) : WIDE(vgpu_load_next_generic_word);
    if (site->kind == ACCESS_LOAD)
        return is_short ? WIDE(vgpu_load_shared_word) : WIDE(vgpu_load_generic_word);
    return is_short ? WIDE(vgpu_store_shared_word) : WIDE(vgpu_store_generic_word);
}

#endif
