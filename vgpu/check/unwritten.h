// Knows which bytes nothing has written, and finds reads of them. undefined.h follows the values.
#ifndef VGPU_CHECK_UNWRITTEN_H
#define VGPU_CHECK_UNWRITTEN_H

#include "check/checks.h"
#include "check/shadow.h"

// Which of 64 bytes from this offset have been written.
HOT uint64_t written_at(const vgpu_shadow *shadow, uint64_t offset) {
    const uint64_t *words = shadow->written + offset / 64;
    return words[0] >> offset % 64 | words[1] << 1 << (63 - offset % 64);
}

HOT void mark_written(vgpu_shadow *shadow, uint64_t offset, uint64_t bytes) {
    uint64_t *words = shadow->written + offset / 64;
    shadow->unwritten_bytes -= __builtin_popcountll(bytes & ~written_at(shadow, offset));
    words[0] |= bytes << offset % 64;
    words[1] |= bytes >> 1 >> (63 - offset % 64);
}

void vgpu_mark_unwritten(const vgpu_region *region, uint64_t offset, uint64_t bytes);

void vgpu_read_unwritten(const vgpu_access *access);

// For a traced warp's store or atomic, whose bytes have been marked as written.
void vgpu_store_undefined(const vgpu_access *access);

HOT bool touches_unwritten(const vgpu_access *access) {
    const vgpu_shadow *shadow = access->region->shadow;
    const vgpu_piece *piece = access->pattern->pieces, *end = piece + access->pattern->piece_count;
    uint64_t missing = 0;
    for (; shadow->unwritten_bytes && piece < end; piece++)
        missing |= piece->bytes & ~written_at(shadow, access->origin + 4UL * piece->word);
    return missing;
}

HOT void check_and_mark_bytes(const vgpu_access *access) {
    vgpu_shadow *shadow = access->region->shadow;
    const vgpu_piece *first = access->pattern->pieces, *end = first + access->pattern->piece_count;
    if (!shadow->unwritten_bytes)
        return;
    if (access->site->kind != ACCESS_STORE && RARELY(touches_unwritten(access)))
        vgpu_read_unwritten(access);
    for (const vgpu_piece *piece = first; access->site->kind != ACCESS_LOAD && piece < end; piece++)
        mark_written(shadow, access->origin + 4UL * piece->word, piece->bytes);
}

HOT void check_unwritten(const vgpu_access *access) {
    check_and_mark_bytes(access);
    if (access->site->kind != ACCESS_LOAD && RARELY(access->warp->is_traced))
        vgpu_store_undefined(access);
}

// For operations that are not kernels.
void vgpu_check_range_written(vgpu_checks *checks, const vgpu_region *region, uint64_t offset,
                              uint64_t size);
void vgpu_mark_range_written(const vgpu_region *region, uint64_t offset, uint64_t size);
void vgpu_copy_written_marks(const vgpu_region *to, uint64_t to_offset, const vgpu_region *from,
                             uint64_t from_offset, uint64_t size);

#endif
