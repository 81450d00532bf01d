#include "exec/textures/cubemaps.h"

#include <math.h>
#include <sys/param.h>

#include "protocol/texture.h"

// Face 2a lies where axis a is positive, and face 2a + 1 opposite it. These are the axes along
// which each face's x and y run, and their directions.
static const struct {
    int axes[2], signs[2];
} FACES[VGPU_CUBE_FACES] = {
    {{2, 1}, {-1, -1}}, {{2, 1}, {1, -1}}, {{0, 2}, {1, 1}},
    {{0, 2}, {1, -1}},  {{0, 1}, {1, -1}}, {{0, 1}, {-1, -1}},
};

// On a tie, the later axis wins.
static uint32_t face_toward(const float direction[3]) {
    uint32_t major = 2;
    for (uint32_t axis = 2; axis-- > 0;)
        if (fabsf(direction[axis]) > fabsf(direction[major]))
            major = axis;
    return 2 * major + (direction[major] < 0);
}

uint32_t vgpu_project_onto_cube(const float direction[3], float on_face[2]) {
    const uint32_t face = face_toward(direction);
    const float scale = 1 / fabsf(direction[face / 2]);
    float projected[2];
    for (int i = 0; i < 2; i++) {
        const float centred = (float)FACES[face].signs[i] * direction[FACES[face].axes[i]] * scale;
        projected[i] = isnan(centred) ? 0.5F : (MAX(-1, MIN(centred, 1)) + 1) / 2;
    }
    on_face[0] = projected[0];
    on_face[1] = projected[1];
    return face;
}

// In halves of a texel from the cube's centre, a face lies at `size`, and a texel just outside it
// at `size + 1` along another axis. Folding it over the edge exchanges the two axes' roles.
vgpu_cube_texel vgpu_cross_cube_edge(vgpu_cube_texel texel, int64_t size) {
    const bool crosses_x = texel.x < 0 || texel.x >= size;
    if (!crosses_x && texel.y >= 0 && texel.y < size)
        return texel;
    const int64_t face = texel.slice % VGPU_CUBE_FACES;
    const int64_t inside[] = {MAX(0, MIN(texel.x, size - 1)), MAX(0, MIN(texel.y, size - 1))};
    const int crossed = crosses_x ? 0 : 1;
    int64_t point[3];
    point[face / 2] = face % 2 ? 1 - size : size - 1;
    for (int i = 0; i < 2; i++)
        point[FACES[face].axes[i]] = FACES[face].signs[i] * (2 * inside[i] + 1 - size);
    const bool is_before = (crosses_x ? texel.x : texel.y) < 0;
    const int64_t next =
        2L * FACES[face].axes[crossed] + (is_before == (FACES[face].signs[crossed] > 0));
    return (vgpu_cube_texel){(FACES[next].signs[0] * point[FACES[next].axes[0]] + size - 1) / 2,
                             (FACES[next].signs[1] * point[FACES[next].axes[1]] + size - 1) / 2,
                             texel.slice - face + next};
}
