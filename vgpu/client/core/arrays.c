#include "client/core/arrays.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/map.h"
#include "client/core/requests.h"
#include "client/report/process.h"

static vgpu_map arrays; // of vgpu_array, by its address

cudaError_t vgpu_format_of_channels(const struct cudaChannelFormatDesc *channels,
                                    vgpu_texel_format *format) {
    static const vgpu_failure odd_format = {
        cudaErrorInvalidChannelDescriptor, SEVERITY_ERROR,
        "A texel has 1, 2 or 4 channels, all of 8, 16 or 32 bits. Use cudaCreateChannelDesc<T>(), "
        "with float4 or uchar4 for three channels, and int2 for a double."};
    REQUIRE(channels != NULL);
    if (channels->f > cudaChannelFormatKindNone)
        vgpu_stop_unsupported("compressed, planar and normalized channel formats");
    const int bits = channels->x;
    *format = (vgpu_texel_format){channels->f, bits / 8, channels->z ? 4 : channels->y ? 2 : 1};
    const struct cudaChannelFormatDesc regular = vgpu_channels_of_format(*format);
    if (!vgpu_is_texel_format(*format) || memcmp(&regular, channels, sizeof regular) != 0)
        return vgpu_fail(&odd_format, "no %s format has channels of %d, %d, %d and %d bits",
                         channels->f == cudaChannelFormatKindFloat ? "float" : "such", channels->x,
                         channels->y, channels->z, channels->w);
    return cudaSuccess;
}

struct cudaChannelFormatDesc vgpu_channels_of_format(vgpu_texel_format format) {
    const int bits = 8 * (int)format.bytes;
    const int second = format.channels > 1 ? bits : 0, later = format.channels > 2 ? bits : 0;
    return (struct cudaChannelFormatDesc){bits, second, later, later, format.kind};
}

// GEOMETRIES if the extent does not suit the flags.
static vgpu_geometry geometry_of(struct cudaExtent extent, unsigned flags) {
    const bool is_layered = flags & cudaArrayLayered;
    if (extent.width == 0)
        return GEOMETRIES;
    if (flags & cudaArrayCubemap) {
        if (extent.width != extent.height || extent.depth == 0 || extent.depth % VGPU_CUBE_FACES)
            return GEOMETRIES;
        if (is_layered)
            return GEOMETRY_LAYERED_CUBEMAP;
        return extent.depth == VGPU_CUBE_FACES ? GEOMETRY_CUBEMAP : GEOMETRIES;
    }
    if (extent.depth == 0)
        return is_layered ? GEOMETRIES : extent.height ? GEOMETRY_2D : GEOMETRY_1D;
    if (is_layered)
        return extent.height ? GEOMETRY_LAYERED_2D : GEOMETRY_LAYERED_1D;
    return extent.height ? GEOMETRY_3D : GEOMETRIES;
}

static bool is_within(struct cudaExtent extent, size_t width, size_t height, size_t depth) {
    return extent.width <= width && extent.height <= height && extent.depth <= depth;
}

#define MOST(what) vgpu_card_limit(cudaDevAttrMax##what)

static bool is_within_limits(vgpu_geometry geometry, struct cudaExtent extent, unsigned flags,
                             bool is_mipmapped) {
    const bool for_surfaces = flags & cudaArraySurfaceLoadStore;
    if (flags & cudaArrayTextureGather)
        return geometry == GEOMETRY_2D &&
               is_within(extent, MOST(Texture2DGatherWidth), MOST(Texture2DGatherHeight), 0);
    switch (geometry) {
    case GEOMETRY_1D:
        if (is_mipmapped)
            return extent.width <= MOST(Texture1DMipmappedWidth);
        return extent.width <= (for_surfaces ? MOST(Surface1DWidth) : MOST(Texture1DWidth));
    case GEOMETRY_2D:
        if (is_mipmapped)
            return is_within(extent, MOST(Texture2DMipmappedWidth), MOST(Texture2DMipmappedHeight),
                             0);
        return is_within(extent, MOST(Texture2DWidth), MOST(Texture2DHeight), 0);
    case GEOMETRY_3D:
        return is_within(extent, MOST(Texture3DWidth), MOST(Texture3DHeight),
                         MOST(Texture3DDepth)) ||
               (!for_surfaces && is_within(extent, MOST(Texture3DWidthAlt),
                                           MOST(Texture3DHeightAlt), MOST(Texture3DDepthAlt)));
    default: // cubemaps and 1D layers have the same limits
        return is_within(extent, MOST(Texture2DLayeredWidth), MOST(Texture2DLayeredHeight),
                         MOST(Texture2DLayeredLayers));
    }
}

static cudaError_t check_shape(struct cudaExtent extent, unsigned flags, bool is_mipmapped) {
    static const vgpu_failure odd_shape = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "An array's extent is in elements, not bytes, with 0 for a dimension that it lacks. Layers "
        "go in the depth, and a cubemap is square with 6 for each cube. Only a 2D array can be "
        "gathered from. cudaDeviceProp has the largest sizes."};
    if (flags & (cudaArraySparse | cudaArrayDeferredMapping))
        vgpu_stop_unsupported("sparse CUDA arrays");
    REQUIRE((flags & ~(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                       cudaArrayTextureGather | cudaArrayColorAttachment)) == 0);
    const vgpu_geometry geometry = geometry_of(extent, flags);
    if (geometry == GEOMETRIES || !is_within_limits(geometry, extent, flags, is_mipmapped))
        return vgpu_fail(&odd_shape, "no array%s is %zu x %zu x %zu",
                         flags ? " with those flags" : "", extent.width, extent.height,
                         extent.depth);
    return cudaSuccess;
}

static uint32_t most_levels(const vgpu_image *image) {
    const uint32_t depth = image->geometry == GEOMETRY_3D ? image->size[2] : 1;
    return 32 - __builtin_clz(image->size[0] | image->size[1] | depth);
}

static void add_levels(vgpu_array *whole) {
    whole->levels = vgpu_needed(calloc(whole->image.levels, sizeof *whole->levels));
    for (uint32_t i = 0; i < whole->image.levels; i++) {
        vgpu_array *level = &whole->levels[i];
        *level = (vgpu_array){vgpu_image_level(whole->image, i), whole->flags, .is_level = true};
        level->image.levels = 1;
        vgpu_map_put(&arrays, (uintptr_t)level, level);
    }
}

cudaError_t vgpu_create_array(void *handle, vgpu_texel_format format, struct cudaExtent extent,
                              unsigned flags, unsigned levels) {
    REQUIRE(handle != NULL);
    TRY(check_shape(extent, flags, levels > 0));
    vgpu_image image = {.pitch = vgpu_array_pitch(extent.width, format),
                        .geometry = geometry_of(extent, flags),
                        .size = {extent.width, MAX(extent.height, 1), MAX(extent.depth, 1)},
                        .format = format};
    image.levels = MAX(1, MIN(levels, most_levels(&image)));
    void *memory;
    TRY(vgpu_request_memory(vgpu_new_command(COMMAND_ALLOCATE), MEMORY_ARRAY,
                            vgpu_image_level(image, image.levels).address, &memory));
    image.address = (uintptr_t)memory;
    vgpu_array *array = NEW(vgpu_array, image, .flags = flags);
    if (levels > 0)
        add_levels(array);
    vgpu_map_put(&arrays, (uintptr_t)array, array);
    *(vgpu_array **)handle = array;
    return cudaSuccess;
}

struct cudaExtent vgpu_extent_of_array(const vgpu_array *array) {
    const vgpu_geometry geometry = array->image.geometry;
    const bool has_rows = geometry != GEOMETRY_1D && geometry != GEOMETRY_LAYERED_1D;
    const bool has_slices = geometry != GEOMETRY_1D && geometry != GEOMETRY_2D;
    const uint32_t *size = array->image.size;
    return (struct cudaExtent){size[0], has_rows ? size[1] : 0, has_slices ? size[2] : 0};
}

cudaError_t vgpu_find_array(const void *handle, bool is_mipmapped, const vgpu_array **array) {
    static const vgpu_failure no_array = {
        cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
        "Pass what cudaMallocArray or cudaMalloc3DArray gave, and check that it succeeded. Memory "
        "from cudaMalloc is no array, and a mipmap's levels come from cudaGetMipmappedArrayLevel."};
    *array = vgpu_map_get(&arrays, (uintptr_t)handle);
    if (*array && ((*array)->levels != NULL) == is_mipmapped)
        return cudaSuccess;
    vgpu_fail(&no_array, "it is given %s for a %s", handle ? "something else" : "a null pointer",
              is_mipmapped ? "mipmapped array" : "CUDA array");
    return cudaErrorInvalidResourceHandle;
}

static cudaError_t check_fit(const char *role, const char *unit, uint64_t start, uint64_t count,
                             uint64_t room) {
    static const vgpu_failure too_large = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Nothing was transferred. An array's own width is in elements. A 2D copy's is in bytes, "
        "but cudaMemcpy3D counts elements when either end is an array."};
    if (start <= room && count <= room - start)
        return cudaSuccess;
    return vgpu_fail(&too_large,
                     "the %s array has %" PRIu64 " %s, and the copy needs %" PRIu64
                     " from number %" PRIu64 " on",
                     role, room, unit, count, start);
}

cudaError_t vgpu_box_in_array(const void *handle, struct cudaPos corner, vgpu_box_size size,
                              const char *role, vgpu_box *box) {
    const vgpu_array *array;
    TRY(vgpu_find_array(handle, false, &array));
    const vgpu_image *image = &array->image;
    const uint64_t row_bytes = (uint64_t)image->size[0] * vgpu_texel_bytes(image->format);
    *box = (vgpu_box){vgpu_image_row(image, corner.y, corner.z) + corner.x, image->pitch,
                      image->size[1]};
    if (size.width == 0 || size.height == 0 || size.depth == 0)
        return cudaSuccess;
    TRY(check_fit(role, "bytes in a row", corner.x, size.width, row_bytes));
    TRY(check_fit(role, "rows", corner.y, size.height, image->size[1]));
    return check_fit(role, "slices", corner.z, size.depth, image->size[2]);
}

cudaError_t vgpu_check_array_direction(bool to_array, bool from_array,
                                       enum cudaMemcpyKind direction, cudaError_t code) {
    const vgpu_failure on_host = {code, SEVERITY_ERROR,
                                  "An array is on the device. The direction names the source "
                                  "first, or is cudaMemcpyDefault."};
    if ((to_array && direction == cudaMemcpyDeviceToHost) ||
        (from_array && direction == cudaMemcpyHostToDevice) ||
        ((to_array || from_array) && direction == cudaMemcpyHostToHost))
        return vgpu_fail(&on_host, "the direction puts an array on the host");
    return cudaSuccess;
}

// Raises `bytes` to the size of an array's element. Two arrays must agree on it.
static cudaError_t note_element_size(const void *handle, uint64_t *bytes) {
    static const vgpu_failure unlike = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                        "Copy between arrays whose elements have one size."};
    const vgpu_array *array;
    if (!handle)
        return cudaSuccess;
    TRY(vgpu_find_array(handle, false, &array));
    const uint64_t own = vgpu_texel_bytes(array->image.format);
    if (*bytes && *bytes != own)
        return vgpu_fail(&unlike, "the elements have %" PRIu64 " and %" PRIu64 " bytes", *bytes,
                         own);
    *bytes = own;
    return cudaSuccess;
}

// `element_bytes` is 0 if neither end is an array.
static cudaError_t plan_end(const void *array, struct cudaPitchedPtr memory, struct cudaPos corner,
                            uint64_t element_bytes, vgpu_box_size size, const char *role,
                            vgpu_box *box) {
    static const vgpu_failure narrow = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "When either end is an array, the extent is in elements. The pitch is still in bytes."};
    REQUIRE(array == NULL || memory.ptr == NULL);
    corner.x *= MAX(element_bytes, 1);
    if (array)
        return vgpu_box_in_array(array, corner, size, role, box);
    if (element_bytes && corner.x + size.width > memory.pitch)
        return vgpu_fail(&narrow, "the %s's rows end at byte %" PRIu64 ", past its pitch of %zu",
                         role, corner.x + size.width, memory.pitch);
    const uint64_t offset = (corner.z * memory.ysize + corner.y) * memory.pitch + corner.x;
    *box = (vgpu_box){(uintptr_t)memory.ptr + offset, memory.pitch, memory.ysize};
    return cudaSuccess;
}

cudaError_t vgpu_plan_3d_copy(const struct cudaMemcpy3DParms *asked, vgpu_copy_arguments *copy) {
    REQUIRE(asked != NULL);
    uint64_t element_bytes = 0;
    TRY(note_element_size(asked->srcArray, &element_bytes));
    TRY(note_element_size(asked->dstArray, &element_bytes));
    TRY(vgpu_check_array_direction(asked->dstArray, asked->srcArray, asked->kind,
                                   cudaErrorInvalidValue));
    const struct cudaExtent extent = asked->extent;
    *copy = (vgpu_copy_arguments){
        .size = {extent.width * MAX(element_bytes, 1), extent.height, extent.depth},
        .direction = asked->kind};
    TRY(plan_end(asked->dstArray, asked->dstPtr, asked->dstPos, element_bytes, copy->size,
                 "destination", &copy->to));
    return plan_end(asked->srcArray, asked->srcPtr, asked->srcPos, element_bytes, copy->size,
                    "source", &copy->from);
}
