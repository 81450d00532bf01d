// Texture and surface objects, as the client describes them to the device.
//
// A CUDA array is an allocation like any other, whose layout the client chooses: rows, then slices,
// then the next level of a mipmap. Its copies are therefore plain boxes, and a kernel's fetches
// plain loads, which need no more trust than a pointer does.
#ifndef VGPU_PROTOCOL_TEXTURE_H
#define VGPU_PROTOCOL_TEXTURE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/numbers.h"

// The numbers of these two are CUDA's.
typedef enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT } vgpu_channel_kind;
typedef enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER } vgpu_address_mode;

typedef enum {
    GEOMETRY_1D,
    GEOMETRY_2D,
    GEOMETRY_3D,
    GEOMETRY_LAYERED_1D,
    GEOMETRY_LAYERED_2D,
    GEOMETRY_CUBEMAP,
    GEOMETRY_LAYERED_CUBEMAP,
    GEOMETRY_LINEAR, // plain memory, for tex1Dfetch
    GEOMETRIES
} vgpu_geometry;

enum {
    VGPU_CHANNELS = 4,
    VGPU_CUBE_FACES = 6,
    VGPU_MOST_LEVELS = 18,
    VGPU_LONGEST_IMAGE_SIDE = 1 << 17,
    VGPU_ROW_ALIGNMENT = 16, // of an array: the widest access to a surface
};

typedef struct {
    uint32_t kind;  // a vgpu_channel_kind
    uint32_t bytes; // of one channel
    uint32_t channels;
} vgpu_texel_format;

typedef struct {
    uint64_t address, pitch;
    uint32_t geometry;
    // In texels, and 1 along an axis that it lacks. The third also counts layers and faces.
    uint32_t size[3];
    uint32_t levels; // this one and those after it
    vgpu_texel_format format;
} vgpu_image;

typedef struct {
    uint32_t address_modes[3];
    uint32_t normalizes_coordinates, normalizes_integers, decodes_srgb;
    uint32_t filters_texels, filters_levels, is_seamless, is_anisotropic;
    float level_bias, lowest_level, highest_level;
    uint32_t border[VGPU_CHANNELS]; // floats, unless the texels are read as integers
} vgpu_sampler;

typedef struct {
    vgpu_image image;
    vgpu_sampler sampler; // which a surface does not use
    uint32_t is_surface, is_over_array;
} vgpu_texture;

static inline uint32_t vgpu_texel_bytes(vgpu_texel_format format) {
    return format.bytes * format.channels;
}

static inline bool vgpu_is_texel_format(vgpu_texel_format format) {
    const bool has_size = format.bytes == 2 || format.bytes == 4 ||
                          (format.bytes == 1 && format.kind != CHANNEL_FLOAT);
    return format.kind <= CHANNEL_FLOAT && has_size &&
           (format.channels == 1 || format.channels == 2 || format.channels == 4);
}

static inline bool vgpu_is_cubemap(vgpu_geometry geometry) {
    return geometry == GEOMETRY_CUBEMAP || geometry == GEOMETRY_LAYERED_CUBEMAP;
}

static inline bool vgpu_is_layered(vgpu_geometry geometry) {
    return geometry == GEOMETRY_LAYERED_1D || geometry == GEOMETRY_LAYERED_2D ||
           geometry == GEOMETRY_LAYERED_CUBEMAP;
}

static inline uint64_t vgpu_array_pitch(uint64_t width, vgpu_texel_format format) {
    return vgpu_round_up(width * vgpu_texel_bytes(format), VGPU_ROW_ALIGNMENT);
}

// A mipmap's later level. The one after its last starts where the mipmap ends.
static inline vgpu_image vgpu_image_level(vgpu_image image, uint32_t level) {
    for (; level > 0; level--, image.levels--) {
        image.address += image.pitch * image.size[1] * image.size[2];
        for (int axis = 0; axis < (image.geometry == GEOMETRY_3D ? 3 : 2); axis++)
            image.size[axis] = image.size[axis] > 1 ? image.size[axis] / 2 : 1;
        image.pitch = vgpu_array_pitch(image.size[0], image.format);
    }
    return image;
}

static inline uint64_t vgpu_image_row(const vgpu_image *image, uint64_t y, uint64_t z) {
    return image->address + (z * image->size[1] + y) * image->pitch;
}

#endif
