// Every copy and fill is a box: slices of rows of bytes.
#ifndef VGPU_PROTOCOL_BOX_H
#define VGPU_PROTOCOL_BOX_H

#include <stdint.h>

typedef struct {
    uint64_t start;
    uint64_t pitch; // bytes from one row to the next
    uint64_t rows;  // rows from one slice to the next
} vgpu_box;

typedef struct {
    uint64_t width; // in bytes
    uint64_t height, depth;
} vgpu_box_size;

static inline uint64_t vgpu_box_bytes(vgpu_box_size size) {
    return size.width * size.height * size.depth;
}

// From the box's start to the end of its last row; UINT64_MAX if that overflows. It is not empty.
static inline uint64_t vgpu_box_span(vgpu_box box, vgpu_box_size size) {
    uint64_t span;
    if (__builtin_mul_overflow(size.depth - 1, box.rows, &span) ||
        __builtin_add_overflow(span, size.height - 1, &span) ||
        __builtin_mul_overflow(span, box.pitch, &span) ||
        __builtin_add_overflow(span, size.width, &span))
        return UINT64_MAX;
    return span;
}

// Rows are numbered through all the slices.
static inline uint64_t vgpu_row_address(vgpu_box box, vgpu_box_size size, uint64_t row) {
    return box.start + (row / size.height * box.rows + row % size.height) * box.pitch;
}

typedef struct {
    uint64_t address, size;
} vgpu_range;

// The rest of the row, or `most` bytes of it, once `done` of the box's bytes have been passed.
static inline vgpu_range vgpu_box_piece(vgpu_box box, vgpu_box_size size, uint64_t done,
                                        uint64_t most) {
    uint64_t column = done % size.width, left = size.width - column;
    return (vgpu_range){vgpu_row_address(box, size, done / size.width) + column,
                        left < most ? left : most};
}

#endif
