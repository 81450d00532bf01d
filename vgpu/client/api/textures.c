// Texture and surface objects.
#include <surface_types.h>
#include <sys/param.h>
#include <texture_types.h>

#include "base/map.h"
#include "client/core/arrays.h"
#include "client/core/connection.h"
#include "client/core/contexts.h"
#include "client/report/process.h"

// What an object was made from, for the calls that ask. CUDA 13 added to the end of a resource.
enum { RESOURCE_BYTES = 64 };
typedef struct {
    char resource[RESOURCE_BYTES];
    struct cudaTextureDesc sampling;
} description;

static vgpu_map descriptions; // by handle

static cudaError_t check_alignment(const char *what, uint64_t value, uint64_t alignment) {
    static const vgpu_failure misaligned = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "A texture's memory starts at a multiple of textureAlignment, and its pitch is a multiple "
        "of texturePitchAlignment. Take both from cudaMallocPitch, and add any offset in the "
        "kernel."};
    if (value % alignment != 0)
        return vgpu_fail(&misaligned, "the %s is not a multiple of %d bytes", what, (int)alignment);
    return cudaSuccess;
}

static cudaError_t image_of_memory(const struct cudaResourceDesc *resource, vgpu_image *image) {
    // Both kinds start with these two members.
    *image = (vgpu_image){.address = (uintptr_t)resource->res.linear.devPtr, .levels = 1};
    TRY(vgpu_format_of_channels(&resource->res.linear.desc, &image->format));
    TRY(check_alignment("address", image->address, vgpu_card()->pitch_alignment));
    if (resource->resType == cudaResourceTypeLinear) {
        const size_t texels = resource->res.linear.sizeInBytes / vgpu_texel_bytes(image->format);
        const size_t maxTexture1DLinear = vgpu_card_limit(cudaDevAttrMaxTexture1DLinearWidth);
        REQUIRE(texels <= maxTexture1DLinear);
        image->geometry = GEOMETRY_LINEAR;
        image->size[0] = texels;
        image->size[1] = image->size[2] = 1;
        return cudaSuccess;
    }
    const size_t width = resource->res.pitch2D.width, height = resource->res.pitch2D.height;
    const size_t pitch = image->pitch = resource->res.pitch2D.pitchInBytes;
    TRY(check_alignment("pitch", pitch, vgpu_card_limit(cudaDevAttrTexturePitchAlignment)));
    // A finding quotes the condition, so the limits have their names in cudaDeviceProp.
    const size_t maxTexture2DLinear[] = {vgpu_card_limit(cudaDevAttrMaxTexture2DLinearWidth),
                                         vgpu_card_limit(cudaDevAttrMaxTexture2DLinearHeight),
                                         vgpu_card_limit(cudaDevAttrMaxTexture2DLinearPitch)};
    REQUIRE(width <= maxTexture2DLinear[0] && height <= maxTexture2DLinear[1]);
    REQUIRE(pitch <= maxTexture2DLinear[2]);
    image->geometry = GEOMETRY_2D;
    image->size[0] = MAX(width, 1);
    image->size[1] = MAX(height, 1);
    image->size[2] = 1;
    return cudaSuccess;
}

static cudaError_t take_resource(const struct cudaResourceDesc *resource, vgpu_texture *texture) {
    REQUIRE(resource != NULL && resource->resType <= cudaResourceTypePitch2D);
    if (resource->resType == cudaResourceTypeLinear || resource->resType == cudaResourceTypePitch2D)
        return image_of_memory(resource, &texture->image);
    const vgpu_array *array;
    TRY(vgpu_find_array(resource->res.array.array,
                        resource->resType == cudaResourceTypeMipmappedArray, &array));
    texture->image = array->image;
    texture->is_over_array = true;
    return cudaSuccess;
}

static cudaError_t check_sampling(const struct cudaTextureDesc *asked, vgpu_texel_format format) {
    static const vgpu_failure filters_integers = {
        cudaErrorInvalidFilterSetting, SEVERITY_ERROR,
        "Only floats can be interpolated. Use cudaFilterModePoint, or read 8-bit or 16-bit "
        "integers as floats with cudaReadModeNormalizedFloat."};
    static const vgpu_failure normalizes_others = {
        cudaErrorInvalidNormSetting, SEVERITY_ERROR,
        "Use cudaReadModeElementType. For coordinates from 0 to 1, set normalizedCoords."};
    for (int axis = 0; axis < 3; axis++)
        REQUIRE(asked->addressMode[axis] <= cudaAddressModeBorder);
    REQUIRE(asked->filterMode <= cudaFilterModeLinear);
    REQUIRE(asked->mipmapFilterMode <= cudaFilterModeLinear);
    REQUIRE(asked->readMode <= cudaReadModeNormalizedFloat);
    const bool can_normalize = format.kind != CHANNEL_FLOAT && format.bytes < 4;
    const bool normalizes = asked->readMode == cudaReadModeNormalizedFloat;
    // The driver allows it, and the results are rounded to integers.
    if (asked->filterMode == cudaFilterModeLinear && format.kind != CHANNEL_FLOAT &&
        !(normalizes && can_normalize) && !vgpu_in_driver_call)
        return vgpu_fail(&filters_integers, "it would filter %u-bit integers", 8 * format.bytes);
    if (normalizes && !can_normalize)
        return vgpu_fail(&normalizes_others, "only integers of 8 or 16 bits can be normalized");
    return cudaSuccess;
}

static vgpu_sampler sampler_of(const struct cudaTextureDesc *asked) {
    vgpu_sampler sampler = {
        .address_modes = {asked->addressMode[0], asked->addressMode[1], asked->addressMode[2]},
        .normalizes_coordinates = asked->normalizedCoords != 0,
        .normalizes_integers = asked->readMode == cudaReadModeNormalizedFloat,
        .decodes_srgb = asked->sRGB != 0,
        .filters_texels = asked->filterMode == cudaFilterModeLinear,
        .filters_levels = asked->mipmapFilterMode == cudaFilterModeLinear,
        .is_seamless = asked->seamlessCubemap != 0,
        .is_anisotropic = asked->maxAnisotropy > 1,
        .level_bias = asked->mipmapLevelBias,
        .lowest_level = asked->minMipmapLevelClamp,
        .highest_level = asked->maxMipmapLevelClamp};
    memcpy(sampler.border, asked->borderColor, sizeof sampler.border);
    return sampler;
}

// A card normalizes a mipmap's coordinates unasked, but then neither wraps nor mirrors them.
static void normalize_for_mipmap(vgpu_sampler *sampler) {
    sampler->normalizes_coordinates = true;
    for (int axis = 0; axis < 3; axis++)
        if (sampler->address_modes[axis] != ADDRESS_BORDER)
            sampler->address_modes[axis] = ADDRESS_CLAMP;
}

static cudaError_t destroy_object(uint64_t handle) {
    if (!handle)
        return cudaSuccess;
    free(vgpu_map_get(&descriptions, handle));
    vgpu_map_remove(&descriptions, handle);
    vgpu_disown(handle);
    vgpu_command command = vgpu_new_command(COMMAND_DESTROY_TEXTURE);
    command.number = handle;
    return vgpu_ask(&command, NULL).status;
}

static cudaError_t create_object(unsigned long long *handle, const vgpu_texture *texture,
                                 const struct cudaResourceDesc *resource,
                                 const struct cudaTextureDesc *sampling) {
    REQUIRE(handle != NULL);
    vgpu_command command = vgpu_new_command(COMMAND_CREATE_TEXTURE);
    command.texture = *texture;
    const vgpu_reply reply = vgpu_ask(&command, NULL);
    TRY(reply.status);
    *handle = reply.values[0];
    description *kept = NEW(description, .sampling = *sampling);
    memcpy(kept->resource, resource, sizeof kept->resource);
    vgpu_map_put(&descriptions, *handle, kept);
    vgpu_own(*handle, destroy_object);
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle,
                                    const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *sampling, const void *view) {
    DEVICE_CALL();
    if (view)
        vgpu_stop_unsupported("resource views of textures");
    REQUIRE(sampling != NULL);
    vgpu_texture texture = {0};
    TRY(take_resource(resource, &texture));
    TRY(check_sampling(sampling, texture.image.format));
    texture.sampler = sampler_of(sampling);
    if (resource->resType == cudaResourceTypeMipmappedArray && !sampling->normalizedCoords)
        normalize_for_mipmap(&texture.sampler);
    return create_object(handle, &texture, resource, sampling);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle,
                                    const struct cudaResourceDesc *resource) {
    static const vgpu_failure not_an_array = {
        cudaErrorInvalidChannelDescriptor, SEVERITY_ERROR,
        "A surface needs a CUDA array, or one level of a mipmap. Other memory is written through "
        "its pointer."};
    DEVICE_CALL();
    if (resource && resource->resType != cudaResourceTypeArray)
        return vgpu_fail(&not_an_array, "the resource's type is not cudaResourceTypeArray");
    vgpu_texture surface = {.is_surface = true};
    TRY(take_resource(resource, &surface));
    return create_object(handle, &surface, resource, &(struct cudaTextureDesc){0});
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
    DEVICE_CALL();
    return destroy_object(handle);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
    DEVICE_CALL();
    return destroy_object(handle);
}

static cudaError_t copy_description(uint64_t handle, size_t offset, size_t size, void *result) {
    static const vgpu_failure no_object = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                           "Ask between its creation and its destruction."};
    REQUIRE(result != NULL);
    const char *kept = vgpu_map_get(&descriptions, handle);
    if (!kept)
        return vgpu_fail(&no_object, "there is no such object");
    memcpy(result, kept + offset, size);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaTextureObject_t handle) {
    DEVICE_CALL();
    return copy_description(handle, offsetof(description, resource), RESOURCE_BYTES, resource);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource,
                                             cudaSurfaceObject_t handle) {
    CALL();
    return cudaGetTextureObjectResourceDesc(resource, handle);
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *sampling,
                                            cudaTextureObject_t handle) {
    DEVICE_CALL();
    return copy_description(handle, offsetof(description, sampling), sizeof *sampling, sampling);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *texels,
                                                 const struct cudaChannelFormatDesc *channels,
                                                 int device) {
    CALL();
    REQUIRE(texels != NULL);
    TRY(vgpu_check_device(device));
    vgpu_texel_format format;
    TRY(vgpu_format_of_channels(channels, &format));
    *texels = vgpu_card_limit(cudaDevAttrMaxTexture1DLinearWidth);
    return cudaSuccess;
}
