#include "device/textures.h"

#include "device/client.h"
#include "device/commands.h"
#include "device/peers.h"
#include "device/pointers.h"
#include "exec/textures/objects.h"

// Only what the arithmetic of a fetch relies on. Its loads are checked like any others.
static bool is_sound(const vgpu_texture *texture) {
    const vgpu_image *image = &texture->image;
    const vgpu_sampler *sampler = &texture->sampler;
    bool sound = image->geometry < GEOMETRIES && vgpu_is_texel_format(image->format) &&
                 image->levels >= 1 && image->levels <= VGPU_MOST_LEVELS;
    for (int axis = 0; axis < 3 && image->geometry != GEOMETRY_LINEAR; axis++)
        sound &= image->size[axis] >= 1 && image->size[axis] <= VGPU_LONGEST_IMAGE_SIDE &&
                 sampler->address_modes[axis] <= ADDRESS_BORDER;
    if (vgpu_is_cubemap(image->geometry))
        sound &= image->size[2] % VGPU_CUBE_FACES == 0;
    if (texture->is_over_array)
        sound &= image->geometry != GEOMETRY_LINEAR &&
                 image->pitch == vgpu_array_pitch(image->size[0], image->format);
    if (sampler->normalizes_integers)
        sound &= image->format.kind != CHANNEL_FLOAT && image->format.bytes < 4;
    return sound;
}

cudaError_t vgpu_do_create_texture(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure no_memory = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "A texture reads a CUDA array or device memory, which must outlive it."};
    const vgpu_texture *texture = &command->texture;
    WELL_FORMED(is_sound(texture));
    vgpu_region *region = vgpu_region_holding(device, texture->image.address, 1);
    if (!region)
        return vgpu_fail(device, &no_memory, "its resource %s",
                         vgpu_describe_pointer(device, texture->image.address).text);
    vgpu_gpu *gpu = device->gpu;
    vgpu_texture_object *object = vgpu_arena_take(&device->arena, 1, sizeof *object);
    *object =
        (vgpu_texture_object){*texture, vgpu_ordinal(device), .created_at = device->call.place};
    device->reply.values[0] = FIRST_TEXTURE_HANDLE + (uint64_t)gpu->texture_count;
    *ARENA_PUSH(&device->arena, gpu->textures, gpu->texture_count) = object;
    // One over a mipmap's first level alone must not hide the others.
    const bool knows_more = !region->image || region->image->levels < texture->image.levels;
    if (texture->is_over_array && texture->image.address == region->address && knows_more)
        region->image = &object->texture.image;
    return cudaSuccess;
}

static void destroy(vgpu_device *device, vgpu_texture_object *object) {
    object->is_destroyed = true;
    object->destroyed_at = device->call.place;
}

// A card lets any handle pass, but one that is stale may be another object's by now.
cudaError_t vgpu_do_destroy_texture(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    vgpu_texture_object *object = vgpu_find_texture(device->gpu, command->number);
    if (!object || object->is_destroyed) {
        const vgpu_finding_key key = {FINDING_API,
                                      SEVERITY_WARNING,
                                      "Destroy each object once, and before any cudaDeviceReset.",
                                      {device->call.place}};
        vgpu_add_host_finding(device, &key, "%s is given an object that %s.", device->call.name,
                              object ? "has been destroyed" : "was never created");
        return cudaSuccess;
    }
    // Launches that are already queued keep the object.
    vgpu_run_work(device, RUN_ALL);
    destroy(device, object);
    return cudaSuccess;
}

void vgpu_reset_textures(vgpu_device *device) {
    for (uint32_t i = 0; i < device->gpu->texture_count; i++) {
        vgpu_texture_object *object = device->gpu->textures[i];
        if (!object->is_destroyed && object->ordinal == vgpu_ordinal(device))
            destroy(device, object);
    }
}
