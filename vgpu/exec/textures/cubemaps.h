// The six faces of a cubemap, as the programming guide lays them out.
#ifndef VGPU_EXEC_TEXTURES_CUBEMAPS_H
#define VGPU_EXEC_TEXTURES_CUBEMAPS_H

#include <stdint.h>

// Returns the face that the direction meets, and gives the normalized coordinates on it.
uint32_t vgpu_project_onto_cube(const float direction[3], float on_face[2]);

typedef struct {
    int64_t x, y, slice;
} vgpu_cube_texel;

// For a texel that may be just outside its face: the one on the face beside it.
vgpu_cube_texel vgpu_cross_cube_edge(vgpu_cube_texel texel, int64_t size);

#endif
