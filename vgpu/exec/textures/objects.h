// Texture and surface objects as kernels find them, and what the observers are told about their
// use.
#ifndef VGPU_EXEC_TEXTURES_OBJECTS_H
#define VGPU_EXEC_TEXTURES_OBJECTS_H

#include "exec/warp.h"
#include "protocol/texture.h"

// It stays known once destroyed, so that a later use can be explained.
typedef struct vgpu_texture_object {
    vgpu_texture texture;
    uint32_t ordinal; // of the GPU that it was created on
    bool is_destroyed;
    vgpu_place created_at, destroyed_at;
} vgpu_texture_object;

// Handles count up from here, far from what an uninitialised variable tends to hold.
enum { FIRST_TEXTURE_HANDLE = 0x77620000 };

// NULL for a handle that was never given out.
static inline vgpu_texture_object *vgpu_find_texture(const vgpu_gpu *gpu, uint64_t handle) {
    const uint64_t index = handle - FIRST_TEXTURE_HANDLE;
    return index < gpu->texture_count ? gpu->textures[index] : NULL;
}

typedef enum {
    MISUSE_NEVER_CREATED,
    MISUSE_DESTROYED,
    MISUSE_OTHER_KIND, // a surface for a texture, or the reverse
    MISUSE_GEOMETRY,
    MISUSE_INTEGERS_AS_FLOATS,
    MISUSE_OUTSIDE_SURFACE,
    MISUSE_MISALIGNED_SURFACE,
} vgpu_misuse_kind;

// One lane's use of an object.
typedef struct {
    const vgpu_warp *warp;
    const vgpu_instruction *instruction;
    uint32_t lane;
    bool wants_surface;
    const vgpu_texture_object *object; // once it has been found
    vgpu_geometry geometry;            // that the instruction names
    int32_t place[3];                  // in a surface; the first is in bytes
    uint32_t size;                     // of an access to a surface
} vgpu_texture_use;

// The live object of the wanted kind, which it also puts in `use`. Otherwise tells the observers,
// and returns NULL.
const vgpu_texture *vgpu_use_texture(vgpu_texture_use *use, uint64_t handle);

// For the observers, as in exec/events.h.
void vgpu_on_texture_misuse(const vgpu_texture_use *use, vgpu_misuse_kind kind);

// Before the lanes of a load read texels, at the addresses in its ADDRESS operand.
void vgpu_on_texel_load(const vgpu_warp *warp, const vgpu_instruction *load, uint32_t mask,
                        bool is_surface);

#endif
