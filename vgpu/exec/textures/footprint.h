// Which texels a fetch reads, and with what weights.
//
// The programming guide says only that weights have 8 bits after the point. The rest of the
// arithmetic here and in filter.c was fitted to recordings of an H200.
#ifndef VGPU_EXEC_TEXTURES_FOOTPRINT_H
#define VGPU_EXEC_TEXTURES_FOOTPRINT_H

#include "protocol/texture.h"

typedef enum { FETCH_PLAIN, FETCH_AT_LEVEL, FETCH_BY_GRADIENTS, FETCH_GATHER } vgpu_fetch_mode;

// One thread's request.
typedef struct {
    vgpu_fetch_mode mode;
    float coordinates[3]; // for a cubemap, a direction
    bool has_indices;     // in place of the coordinates
    int32_t indices[3];
    int32_t offsets[3]; // in texels
    uint32_t layer;
    float level, gradients[2][3];
} vgpu_sample;

enum {
    WEIGHT_BITS = 8,
    WHOLE_WEIGHT = 1 << WEIGHT_BITS,
    QUAD = 4,             // a card filters this many texels at a time: a square, row by row
    MOST_TAPS = 4 * QUAD, // two slices in each of two levels
    BORDER_ADDRESS = 0,
};

// A tap with no weight is not read.
typedef struct {
    uint32_t count;
    bool is_filtered;
    uint16_t weights[MOST_TAPS];
    uint64_t addresses[MOST_TAPS];
} vgpu_footprint;

void vgpu_find_footprint(const vgpu_texture *texture, const vgpu_sample *sample,
                         vgpu_footprint *footprint);

#endif
