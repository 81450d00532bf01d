// From the bits of texels to what a fetch returns, one channel at a time.
#ifndef VGPU_EXEC_TEXTURES_FILTER_H
#define VGPU_EXEC_TEXTURES_FILTER_H

#include "exec/textures/footprint.h"

static inline bool vgpu_returns_floats(const vgpu_texture *texture) {
    return texture->image.format.kind == CHANNEL_FLOAT || texture->sampler.normalizes_integers;
}

// The border's colour, as if a texel held it.
uint32_t vgpu_border_bits(const vgpu_texture *texture, uint32_t channel);

// One texel, unfiltered.
uint32_t vgpu_convert_texel(const vgpu_texture *texture, uint32_t channel, uint32_t bits);

// One of the four texels of a gather.
uint32_t vgpu_gather_texel(const vgpu_texture *texture, uint32_t channel, uint32_t bits);

// `bits` are those of each tap.
uint32_t vgpu_filter_texels(const vgpu_texture *texture, uint32_t channel,
                            const vgpu_footprint *footprint, const uint32_t bits[MOST_TAPS]);

#endif
