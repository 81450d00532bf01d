// Where in a surface an access lies, under each boundary mode.
#include <sys/param.h>

#include "exec/textures/instructions.h"
#include "exec/textures/objects.h"

enum { HANDLE = 1, FIRST_COORDINATE };

static uint64_t locate(vgpu_texture_use *use, const vgpu_image *image,
                       const vgpu_surface_access *access) {
    // A card reads only 16 bits of a layer's number.
    if (access->geometry != GEOMETRY_3D)
        use->place[2] &= UINT16_MAX;
    if (use->place[0] % (int32_t)access->size != 0) {
        vgpu_on_texture_misuse(use, MISUSE_MISALIGNED_SURFACE);
        vgpu_stop(use->warp, VGPU_MISALIGNED_ADDRESS);
    }
    const int64_t row_bytes = (int64_t)image->size[0] * vgpu_texel_bytes(image->format);
    const int64_t last[] = {(row_bytes / access->size - 1) * access->size, image->size[1] - 1,
                            image->size[2] - 1};
    int64_t clamped[3];
    bool is_inside = last[0] >= 0;
    for (int axis = 0; axis < 3; axis++) {
        clamped[axis] = MAX(0, MIN(use->place[axis], last[axis]));
        is_inside &= clamped[axis] == use->place[axis];
    }
    if (!is_inside && access->boundary == BOUNDARY_TRAP) {
        vgpu_on_texture_misuse(use, MISUSE_OUTSIDE_SURFACE);
        vgpu_stop(use->warp, VGPU_ILLEGAL_ADDRESS);
    }
    if (!is_inside && (access->boundary == BOUNDARY_ZERO || last[0] < 0))
        return 0;
    return vgpu_image_row(image, clamped[1], clamped[2]) + clamped[0];
}

void vgpu_locate_in_surface(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_surface_access *access = instruction->detail;
    FOR_EACH_LANE (lane, mask) {
        vgpu_texture_use use = {warp,
                                instruction,
                                lane,
                                .wants_surface = true,
                                .geometry = access->geometry,
                                .size = access->size};
        for (int axis = 0; axis < 3; axis++)
            use.place[axis] = (int32_t)words_of(warp, instruction, FIRST_COORDINATE + axis)[lane];
        const vgpu_texture *surface =
            vgpu_use_texture(&use, double_words_of(warp, instruction, HANDLE)[lane]);
        double_words_of(warp, instruction, 0)[lane] =
            surface ? locate(&use, &surface->image, access) : 0;
    }
    if (!access->loads)
        return;
    const vgpu_instruction *load = instruction;
    while (!load->accesses_memory)
        load++;
    vgpu_on_texel_load(warp, load, mask, true);
}
