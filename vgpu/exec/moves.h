// Moves a load's or a store's values between registers and memory, once its place is known.
// Each function takes the bytes at the pattern's origin, and does not look at the access's region.
#ifndef VGPU_EXEC_MOVES_H
#define VGPU_EXEC_MOVES_H

#include "exec/access.h"

HOT uint8_t *origin_of(const vgpu_access *access) {
    return access->region->bytes + access->origin;
}

// Reads a word at each lane's offset. `size` is the pattern's.
HOT void load_words(uint32_t *to, const uint8_t *origin, const vgpu_pattern *pattern, uint32_t mask,
                    uint32_t size) {
    vgpu_vector words[LANES / VECTOR_WORDS];
    if (pattern->layout == LAYOUT_CONTIGUOUS && size == 4) {
        put_words(to, origin, ALL_LANES);
        return;
    }
    if (pattern->layout == LAYOUT_ROWS) {
        FOR_EACH_VECTOR (i, LANES)
            words[i / VECTOR_WORDS] = vector_at(origin + pattern->windows[i / VECTOR_WORDS]);
    } else if (pattern->layout == LAYOUT_UNIFORM_ROWS) {
        FOR_EACH_VECTOR (i, LANES)
            words[i / VECTOR_WORDS] =
                (vgpu_vector){0} + *(const uint32_t *)(origin + pattern->windows[i / VECTOR_WORDS]);
    } else if (pattern->layout == LAYOUT_WINDOWS) {
        FOR_EACH_VECTOR (i, LANES)
            words[i / VECTOR_WORDS] = vector_pick(origin + pattern->windows[i / VECTOR_WORDS],
                                                  vector_at(pattern->picks + i));
    } else if (pattern->layout == LAYOUT_UNIFORM) {
        FOR_EACH_VECTOR (i, LANES)
            words[i / VECTOR_WORDS] = (vgpu_vector){0} + *(const uint32_t *)origin;
    } else if (pattern->layout == LAYOUT_QUADS) {
        FOR_EACH_VECTOR (i, LANES)
            words[i / VECTOR_WORDS] = vector_of_quads(origin, pattern->offsets + i);
    } else {
        gather_words((uint32_t *)words, origin, pattern->offsets, pattern->span - (size - 4));
    }
    put_words(to, words, mask);
}

HOT void load_word(const vgpu_access *access, uint8_t *origin, uint32_t mask) {
    load_words(words_of(access->warp, access->instruction, 0), origin, access->pattern, mask, 4);
}

// Inactive lanes read at the origin, which is as far inside the region as any lane.
HOT void load_elements(const vgpu_access *access, uint8_t *origin, uint32_t mask, uint32_t size) {
    const vgpu_pattern *pattern = access->pattern;
    const bool is_signed = access->site->is_signed;
    const bool is_one_run = pattern->layout == LAYOUT_CONTIGUOUS && access->site->elements == 1;
    if (size == 4 && access->site->elements == QUAD_WORDS &&
        (pattern->layout == LAYOUT_CONTIGUOUS || pattern->layout == LAYOUT_SCATTERED)) {
        uint32_t words[QUAD_WORDS][LANES];
        gather_quads(words, origin, pattern->offsets);
        FOR_EACH_IN_QUAD (element)
            put_words(operand_of(access->warp, access->instruction, element), words[element], mask);
        return;
    }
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

HOT void store_elements(const vgpu_access *access, uint8_t *origin, uint32_t mask, uint32_t size) {
    for (int element = 0; element < access->site->elements; element++, origin += size) {
        const void *from = operand_of(access->warp, access->instruction, element);
        FOR_EACH_LANE (lane, mask)
            write_element(origin + access->pattern->offsets[lane], size,
                          lane_value(from, lane, size == 8));
    }
}

HOT void store_word(const vgpu_access *access, uint8_t *origin, uint32_t mask) {
    const vgpu_pattern *pattern = access->pattern;
    const uint32_t *from = words_of(access->warp, access->instruction, 0);
    if (pattern->layout == LAYOUT_CONTIGUOUS) {
        put_words(origin, from, ALL_LANES);
    } else if (pattern->layout == LAYOUT_ROWS) {
        FOR_EACH_VECTOR (i, LANES)
            *(vgpu_vector *)(origin + pattern->windows[i / VECTOR_WORDS]) = vector_at(from + i);
    } else {
        FOR_EACH_LANE (lane, mask)
            *(uint32_t *)(origin + pattern->offsets[lane]) = from[lane];
    }
}

HOT void move_elements(const vgpu_access *access, uint8_t *origin, uint32_t mask, uint32_t size) {
    if (access->site->kind == ACCESS_STORE)
        store_elements(access, origin, mask, size);
    else
        load_elements(access, origin, mask, size);
}

HOT void move_any_elements(const vgpu_access *access, uint8_t *origin, uint32_t mask) {
    const uint32_t size = access->site->size / access->site->elements;
    if (size == 4)
        move_elements(access, origin, mask, 4);
    else if (size == 8)
        move_elements(access, origin, mask, 8);
    else if (size == 2)
        move_elements(access, origin, mask, 2);
    else
        move_elements(access, origin, mask, 1);
}

#endif
