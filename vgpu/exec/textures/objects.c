#include "exec/textures/objects.h"

#include "exec/textures/instructions.h"

const vgpu_texture *vgpu_use_texture(vgpu_texture_use *use, uint64_t handle) {
    const vgpu_texture_object *object = use->object = vgpu_find_texture(gpu_of(use->warp), handle);
    if (!object)
        vgpu_on_texture_misuse(use, MISUSE_NEVER_CREATED);
    else if (object->is_destroyed)
        vgpu_on_texture_misuse(use, MISUSE_DESTROYED);
    else if ((object->texture.is_surface != 0) != use->wants_surface)
        vgpu_on_texture_misuse(use, MISUSE_OTHER_KIND);
    else
        return &object->texture;
    return NULL;
}

static uint32_t answer(const vgpu_image *whole, vgpu_texture_query query, uint32_t level) {
    if (level >= whole->levels)
        return 0;
    const vgpu_image image = vgpu_image_level(*whole, level);
    return query == QUERY_DEPTH && image.geometry != GEOMETRY_3D ? 0 : image.size[query];
}

void vgpu_query_texture(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        vgpu_texture_use use = {warp, instruction, lane,
                                .wants_surface = instruction->immediate & QUERY_SURFACE};
        const vgpu_texture *texture =
            vgpu_use_texture(&use, double_words_of(warp, instruction, 1)[lane]);
        const uint32_t level = words_of(warp, instruction, 2)[lane];
        words_of(warp, instruction, 0)[lane] =
            texture ? answer(&texture->image, instruction->immediate % QUERY_SURFACE, level) : 0;
    }
}
