// The handlers that texture and surface instructions are decoded to. Texels are moved by ordinary
// loads and stores, so that every checker sees them as it sees any other access.
#ifndef VGPU_EXEC_TEXTURES_INSTRUCTIONS_H
#define VGPU_EXEC_TEXTURES_INSTRUCTIONS_H

#include "exec/textures/footprint.h"
#include "exec/warp.h"

// tex and tld4. All its numbers but the first few are slots, and 0 for an operand that it lacks.
typedef struct {
    vgpu_geometry geometry;
    vgpu_fetch_mode mode;
    uint32_t gathered_channel;
    bool has_integer_coordinates, wants_floats;
    uint32_t handle, layer, coordinates[3], offsets[3], level, gradients[2][3];
    uint32_t results[VGPU_CHANNELS];
    uint32_t texel[VGPU_CHANNELS]; // where the helpers load to
    uint32_t helpers_guard;
} vgpu_fetch;

// A texel's size is known only when a fetch runs, and so is the number of texels that it blends.
// It is therefore followed by helpers, which it runs as often as it needs, and which the dispatch
// loop skips since their guard is false at all other times:
//   - a load for each format, from the address in the fetch's operand 0, in the order of
//     vgpu_texel_loader();
//   - for each channel, an instruction from `texel` to `results`. These show the observers that
//     follow values where the results come from.
enum { TEXEL_LOADERS = 9 };

// Channels have 1, 2 or 4 bytes, and texels 1, 2 or 4 channels.
static inline uint32_t vgpu_texel_loader(vgpu_texel_format format) {
    return 3 * (format.bytes / 2) + format.channels / 2;
}

// fetch.c. `detail` is a vgpu_fetch.
vgpu_handler vgpu_fetch_texture;

// surfaces.c
typedef enum { BOUNDARY_TRAP, BOUNDARY_CLAMP, BOUNDARY_ZERO } vgpu_boundary_mode;
typedef struct {
    vgpu_geometry geometry;
    vgpu_boundary_mode boundary;
    uint32_t size;
    bool loads; // by the next instruction that accesses memory
} vgpu_surface_access;
// From a handle, x, y and a layer or z, the address; or 0 where there is none. `detail` is that.
vgpu_handler vgpu_locate_in_surface;

// objects.c: txq and suq, from a handle and a level. `immediate` is the question, which
// QUERY_SURFACE may be added to.
typedef enum {
    QUERY_WIDTH,
    QUERY_HEIGHT,
    QUERY_DEPTH,
    QUERY_SURFACE = 8,
} vgpu_texture_query;
vgpu_handler vgpu_query_texture;

#endif
