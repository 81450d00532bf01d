// Making, freeing and asking about CUDA arrays. Their copies are in ordered/.
#include "client/core/arrays.h"

#include <sys/param.h>

#include "client/core/requests.h"

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind) {
    return (struct cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t *handle, const struct cudaChannelFormatDesc *channels,
                              struct cudaExtent extent, unsigned flags) {
    DEVICE_CALL();
    vgpu_texel_format format;
    TRY(vgpu_format_of_channels(channels, &format));
    return vgpu_create_array(handle, format, extent, flags, 0);
}

cudaError_t cudaMallocArray(cudaArray_t *handle, const struct cudaChannelFormatDesc *channels,
                            size_t width, size_t height, unsigned flags) {
    CALL();
    return cudaMalloc3DArray(handle, channels, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *handle,
                                     const struct cudaChannelFormatDesc *channels,
                                     struct cudaExtent extent, unsigned levels, unsigned flags) {
    DEVICE_CALL();
    vgpu_texel_format format;
    TRY(vgpu_format_of_channels(channels, &format));
    return vgpu_create_array(handle, format, extent, flags, MAX(levels, 1));
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *handle, cudaMipmappedArray_const_t whole,
                                       unsigned level) {
    // Programs may count the levels in this way.
    static const vgpu_failure no_such_level = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "Levels are numbered from 0, and end with the one that is a single texel."};
    DEVICE_CALL();
    REQUIRE(handle != NULL);
    const vgpu_array *array;
    TRY(vgpu_find_array(whole, true, &array));
    if (level >= array->image.levels)
        return vgpu_fail(&no_such_level, "there is no level %u among %u", level,
                         array->image.levels);
    *handle = (cudaArray_t)&array->levels[level];
    return cudaSuccess;
}

static cudaError_t free_array(const void *handle, bool is_mipmapped) {
    static const vgpu_failure only_a_level = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                              "A level goes with cudaFreeMipmappedArray."};
    if (!handle)
        return cudaSuccess;
    const vgpu_array *array;
    TRY(vgpu_find_array(handle, is_mipmapped, &array));
    if (array->is_level)
        return vgpu_fail(&only_a_level, "the array is a level of a mipmap");
    return vgpu_request_free(vgpu_new_command(COMMAND_FREE), MEMORY_ARRAY,
                             (const void *)array->image.address);
}

cudaError_t cudaFreeArray(cudaArray_t handle) {
    DEVICE_CALL();
    return free_array(handle, false);
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t handle) {
    DEVICE_CALL();
    return free_array(handle, true);
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *channels, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_const_t handle) {
    DEVICE_CALL();
    const vgpu_array *array;
    TRY(vgpu_find_array(handle, false, &array));
    if (channels)
        *channels = vgpu_channels_of_format(array->image.format);
    if (extent)
        *extent = vgpu_extent_of_array(array);
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *channels, cudaArray_const_t handle) {
    CALL();
    REQUIRE(channels != NULL);
    return cudaArrayGetInfo(channels, NULL, NULL, handle);
}
