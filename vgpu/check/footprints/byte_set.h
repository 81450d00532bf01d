// A set of one region's bytes. Only pages that it holds a part of take any memory.
#ifndef VGPU_CHECK_FOOTPRINTS_BYTE_SET_H
#define VGPU_CHECK_FOOTPRINTS_BYTE_SET_H

#include <stdbool.h>
#include <stdint.h>

// Starts as zeros, apart from the region's size.
typedef struct {
    uint64_t region_size;
    struct vgpu_partial_page **pages;
    struct vgpu_partial_page *spare; // the latest that became full
} vgpu_byte_set;

// Whether the set holds any of the bytes from `start` up to `end`.
bool vgpu_set_meets(const vgpu_byte_set *set, uint64_t start, uint64_t end);

// Adds them, and returns whether it held any.
bool vgpu_add_to_set(vgpu_byte_set *set, uint64_t start, uint64_t end);

void vgpu_empty_set(vgpu_byte_set *set);

#endif
