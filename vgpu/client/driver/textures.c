// CUDA arrays, and texture and surface objects, in the runtime's terms.
#include "client/core/arrays.h"
#include "client/driver/driver.h"
#include "client/report/process.h"

static const struct {
    CUarray_format format;
    vgpu_channel_kind kind;
    uint32_t bytes;
} FORMATS[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, CHANNEL_UNSIGNED, 1},
    {CU_AD_FORMAT_UNSIGNED_INT16, CHANNEL_UNSIGNED, 2},
    {CU_AD_FORMAT_UNSIGNED_INT32, CHANNEL_UNSIGNED, 4},
    {CU_AD_FORMAT_SIGNED_INT8, CHANNEL_SIGNED, 1},
    {CU_AD_FORMAT_SIGNED_INT16, CHANNEL_SIGNED, 2},
    {CU_AD_FORMAT_SIGNED_INT32, CHANNEL_SIGNED, 4},
    {CU_AD_FORMAT_HALF, CHANNEL_FLOAT, 2},
    {CU_AD_FORMAT_FLOAT, CHANNEL_FLOAT, 4},
};

static cudaError_t take_format(CUarray_format given, unsigned channels, vgpu_texel_format *format) {
    if (given > CU_AD_FORMAT_FLOAT)
        vgpu_stop_unsupported("compressed, planar and normalized channel formats");
    *format = (vgpu_texel_format){.channels = channels};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].format == given)
            *format = (vgpu_texel_format){FORMATS[i].kind, FORMATS[i].bytes, channels};
    REQUIRE(channels == 1 || channels == 2 || channels == 4);
    return format->bytes ? cudaSuccess : vgpu_fail_requirement("a CUarray_format");
}

static CUarray_format name_format(vgpu_texel_format format) {
    size_t i = 0;
    while (FORMATS[i].kind != format.kind || FORMATS[i].bytes != format.bytes)
        i++;
    return FORMATS[i].format;
}

// The flags are the runtime's.
static cudaError_t create_array(void *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                                unsigned levels) {
    REQUIRE(shape != NULL);
    vgpu_texel_format format;
    TRY(take_format(shape->Format, shape->NumChannels, &format));
    return vgpu_create_array(handle, format,
                             (struct cudaExtent){shape->Width, shape->Height, shape->Depth},
                             shape->Flags, levels);
}

static cudaError_t create_flat_array(void *handle, const CUDA_ARRAY_DESCRIPTOR *shape) {
    REQUIRE(shape != NULL);
    const CUDA_ARRAY3D_DESCRIPTOR whole = {shape->Width,  shape->Height,      0,
                                           shape->Format, shape->NumChannels, 0};
    return create_array(handle, &whole, 0);
}

static cudaError_t describe_array(CUDA_ARRAY3D_DESCRIPTOR *shape, const void *handle) {
    REQUIRE(shape != NULL);
    const vgpu_array *array;
    TRY(vgpu_find_array(handle, false, &array));
    const struct cudaExtent extent = vgpu_extent_of_array(array);
    const vgpu_texel_format format = array->image.format;
    *shape = (CUDA_ARRAY3D_DESCRIPTOR){extent.width,        extent.height,   extent.depth,
                                       name_format(format), format.channels, array->flags};
    return cudaSuccess;
}

static cudaError_t describe_flat_array(CUDA_ARRAY_DESCRIPTOR *shape, const void *handle) {
    CUDA_ARRAY3D_DESCRIPTOR whole;
    TRY(describe_array(&whole, handle));
    REQUIRE(shape != NULL && whole.Depth == 0);
    *shape = (CUDA_ARRAY_DESCRIPTOR){whole.Width, whole.Height, whole.Format, whole.NumChannels};
    return cudaSuccess;
}

// Unlike the runtime, the driver does not let a null handle pass.
static cudaError_t destroy_array(void *handle, bool is_mipmapped) {
    const vgpu_array *array;
    TRY(vgpu_find_array(handle, is_mipmapped, &array));
    return is_mipmapped ? cudaFreeMipmappedArray(handle) : cudaFreeArray(handle);
}

DRIVER_CALL(cuArrayCreate_v2, NEEDS_CONTEXT, (CUarray * array, const CUDA_ARRAY_DESCRIPTOR *shape),
            create_flat_array(array, shape))
DRIVER_CALL(cuArray3DCreate_v2, NEEDS_CONTEXT,
            (CUarray * array, const CUDA_ARRAY3D_DESCRIPTOR *shape), create_array(array, shape, 0))
DRIVER_CALL(cuArrayGetDescriptor_v2, NEEDS_CONTEXT, (CUDA_ARRAY_DESCRIPTOR * shape, CUarray array),
            describe_flat_array(shape, array))
DRIVER_CALL(cuArray3DGetDescriptor_v2, NEEDS_CONTEXT,
            (CUDA_ARRAY3D_DESCRIPTOR * shape, CUarray array), describe_array(shape, array))
DRIVER_CALL(cuArrayDestroy, NEEDS_CONTEXT, (CUarray array), destroy_array(array, false))
DRIVER_CALL(cuMipmappedArrayCreate, NEEDS_CONTEXT,
            (CUmipmappedArray * array, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels),
            create_array(array, shape, levels ?: 1))
DRIVER_CALL(cuMipmappedArrayGetLevel, NEEDS_CONTEXT,
            (cudaArray_t * array, cudaMipmappedArray_t whole, unsigned level),
            cudaGetMipmappedArrayLevel(array, whole, level))
DRIVER_CALL(cuMipmappedArrayDestroy, NEEDS_CONTEXT, (CUmipmappedArray array),
            destroy_array(array, true))

// Also gives the format of its texels. The two APIs number the types of resource alike.
static cudaError_t take_resource(const CUDA_RESOURCE_DESC *given, struct cudaResourceDesc *resource,
                                 vgpu_texel_format *format) {
    REQUIRE(given != NULL && given->resType <= CU_RESOURCE_TYPE_PITCH2D);
    *resource = (struct cudaResourceDesc){.resType = (enum cudaResourceType)given->resType};
    if (given->resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
        const vgpu_array *array;
        TRY(vgpu_find_array(given->res.array.hArray, given->resType != CU_RESOURCE_TYPE_ARRAY,
                            &array));
        resource->res.array.array = (cudaArray_t)array;
        *format = array->image.format;
        return cudaSuccess;
    }
    // Linear memory is the start of pitched memory's description, with its size for the width.
    TRY(take_format(given->res.pitch2D.format, given->res.pitch2D.numChannels, format));
    resource->res.pitch2D.devPtr = (void *)given->res.pitch2D.devPtr;
    resource->res.pitch2D.desc = vgpu_channels_of_format(*format);
    resource->res.pitch2D.width = given->res.pitch2D.width;
    resource->res.pitch2D.height = given->res.pitch2D.height;
    resource->res.pitch2D.pitchInBytes = given->res.pitch2D.pitchInBytes;
    return cudaSuccess;
}

static cudaError_t describe_resource(CUDA_RESOURCE_DESC *given, uint64_t handle) {
    REQUIRE(given != NULL);
    struct cudaResourceDesc resource;
    TRY(cudaGetTextureObjectResourceDesc(&resource, handle));
    *given = (CUDA_RESOURCE_DESC){.resType = (CUresourcetype)resource.resType};
    if (given->resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
        given->res.array.hArray = (CUarray)resource.res.array.array;
        return cudaSuccess;
    }
    vgpu_texel_format format;
    TRY(vgpu_format_of_channels(&resource.res.pitch2D.desc, &format));
    given->res.pitch2D.devPtr = (uintptr_t)resource.res.pitch2D.devPtr;
    given->res.pitch2D.format = name_format(format);
    given->res.pitch2D.numChannels = format.channels;
    given->res.pitch2D.width = resource.res.pitch2D.width;
    given->res.pitch2D.height = resource.res.pitch2D.height;
    given->res.pitch2D.pitchInBytes = resource.res.pitch2D.pitchInBytes;
    return cudaSuccess;
}

// The driver normalizes whatever can be, unless it is told not to.
static cudaError_t create_texture(cudaTextureObject_t *handle, const CUDA_RESOURCE_DESC *given,
                                  const CUDA_TEXTURE_DESC *asked, const void *view) {
    REQUIRE(asked != NULL);
    struct cudaResourceDesc resource;
    vgpu_texel_format format;
    TRY(take_resource(given, &resource, &format));
    const bool normalizes = format.kind != CHANNEL_FLOAT && format.bytes < 4 &&
                            !(asked->flags & CU_TRSF_READ_AS_INTEGER);
    if (format.kind != CHANNEL_FLOAT && format.bytes == 4 &&
        asked->filterMode == CU_TR_FILTER_MODE_LINEAR)
        vgpu_stop_unsupported("linear filtering of 32-bit integers");
    struct cudaTextureDesc sampling = {
        .filterMode = (enum cudaTextureFilterMode)asked->filterMode,
        .readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .sRGB = (asked->flags & CU_TRSF_SRGB) != 0,
        .normalizedCoords = (asked->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
        .maxAnisotropy = asked->maxAnisotropy,
        .mipmapFilterMode = (enum cudaTextureFilterMode)asked->mipmapFilterMode,
        .mipmapLevelBias = asked->mipmapLevelBias,
        .minMipmapLevelClamp = asked->minMipmapLevelClamp,
        .maxMipmapLevelClamp = asked->maxMipmapLevelClamp,
        .seamlessCubemap = (asked->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0};
    memcpy(sampling.addressMode, asked->addressMode, sizeof sampling.addressMode);
    memcpy(sampling.borderColor, asked->borderColor, sizeof sampling.borderColor);
    return cudaCreateTextureObject(handle, &resource, &sampling, view);
}

static cudaError_t describe_sampling(CUDA_TEXTURE_DESC *asked, uint64_t handle) {
    REQUIRE(asked != NULL);
    struct cudaTextureDesc sampling;
    TRY(cudaGetTextureObjectTextureDesc(&sampling, handle));
    *asked = (CUDA_TEXTURE_DESC){
        .filterMode = (CUfilter_mode)sampling.filterMode,
        .flags = (sampling.readMode == cudaReadModeElementType ? CU_TRSF_READ_AS_INTEGER : 0) |
                 (sampling.normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                 (sampling.sRGB ? CU_TRSF_SRGB : 0) |
                 (sampling.seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
        .maxAnisotropy = sampling.maxAnisotropy,
        .mipmapFilterMode = (CUfilter_mode)sampling.mipmapFilterMode,
        .mipmapLevelBias = sampling.mipmapLevelBias,
        .minMipmapLevelClamp = sampling.minMipmapLevelClamp,
        .maxMipmapLevelClamp = sampling.maxMipmapLevelClamp};
    memcpy(asked->addressMode, sampling.addressMode, sizeof sampling.addressMode);
    memcpy(asked->borderColor, sampling.borderColor, sizeof sampling.borderColor);
    return cudaSuccess;
}

static cudaError_t create_surface(cudaSurfaceObject_t *handle, const CUDA_RESOURCE_DESC *given) {
    struct cudaResourceDesc resource;
    vgpu_texel_format format;
    TRY(take_resource(given, &resource, &format));
    return cudaCreateSurfaceObject(handle, &resource);
}

DRIVER_CALL(cuTexObjectCreate, NEEDS_CONTEXT,
            (cudaTextureObject_t * handle, const CUDA_RESOURCE_DESC *resource,
             const CUDA_TEXTURE_DESC *sampling, const void *view),
            create_texture(handle, resource, sampling, view))
DRIVER_CALL(cuTexObjectDestroy, NEEDS_CONTEXT, (uint64_t handle), cudaDestroyTextureObject(handle))
DRIVER_CALL(cuTexObjectGetResourceDesc, NEEDS_CONTEXT,
            (CUDA_RESOURCE_DESC * resource, uint64_t handle), describe_resource(resource, handle))
DRIVER_CALL(cuTexObjectGetTextureDesc, NEEDS_CONTEXT,
            (CUDA_TEXTURE_DESC * sampling, uint64_t handle), describe_sampling(sampling, handle))
DRIVER_CALL(cuSurfObjectCreate, NEEDS_CONTEXT,
            (cudaSurfaceObject_t * handle, const CUDA_RESOURCE_DESC *resource),
            create_surface(handle, resource))
DRIVER_CALL(cuSurfObjectDestroy, NEEDS_CONTEXT, (uint64_t handle), cudaDestroySurfaceObject(handle))
DRIVER_CALL(cuSurfObjectGetResourceDesc, NEEDS_CONTEXT,
            (CUDA_RESOURCE_DESC * resource, uint64_t handle), describe_resource(resource, handle))
