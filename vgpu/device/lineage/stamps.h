// A stamp for each byte of a region. Neighbours mostly have the same, so it is kept for each line
// of 64 bytes, and for each byte only in the lines where they differ.
#ifndef VGPU_DEVICE_LINEAGE_STAMPS_H
#define VGPU_DEVICE_LINEAGE_STAMPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a byte remembers: twice its writer's number, plus 1 if a kernel made its value. It is 0
// until something writes it, and always below 2^31.
typedef uint32_t vgpu_stamp;

// Starts as zeros, apart from the region's address and size.
typedef struct {
    uint64_t address, size;
    vgpu_stamp common; // of the latest write of the whole region
    uint32_t *lines;   // NULL while all bytes have that
    struct vgpu_mixed_line *mixed;
    size_t mixed_room;
    uint32_t mixed_count;
    uint32_t first_free; // counted from 1
} vgpu_stamps;

// Both take offsets in the region, with `start` below `end`.
void vgpu_stamp_bytes(vgpu_stamps *stamps, uint64_t start, uint64_t end, vgpu_stamp stamp);

// Gives the stamp at `start`, and returns where it first differs, or `end`.
uint64_t vgpu_run_of_stamp(const vgpu_stamps *stamps, uint64_t start, uint64_t end,
                           vgpu_stamp *stamp);

void vgpu_clear_stamps(vgpu_stamps *stamps);

#endif
