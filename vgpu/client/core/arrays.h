// CUDA arrays, for both APIs. The device knows one only as an allocation (protocol/texture.h).
#ifndef VGPU_CLIENT_ARRAYS_H
#define VGPU_CLIENT_ARRAYS_H

#include "client/core/call.h"
#include "protocol/commands.h"

// A handle is the address of one. It is never freed: the device tells when its memory has been.
typedef struct vgpu_array {
    vgpu_image image;
    unsigned flags;
    struct vgpu_array *levels; // of a mipmapped array; otherwise NULL
    bool is_level;
} vgpu_array;

cudaError_t vgpu_format_of_channels(const struct cudaChannelFormatDesc *channels,
                                    vgpu_texel_format *format);
struct cudaChannelFormatDesc vgpu_channels_of_format(vgpu_texel_format format);

// `extent` and `flags` are as for cudaMalloc3DArray. With any `levels`, it is a mipmapped array.
cudaError_t vgpu_create_array(void *handle, vgpu_texel_format format, struct cudaExtent extent,
                              unsigned flags, unsigned levels);
struct cudaExtent vgpu_extent_of_array(const vgpu_array *array);

cudaError_t vgpu_find_array(const void *handle, bool is_mipmapped, const vgpu_array **array);

// The box that starts at a corner of the array, if one of this size fits there. The corner's x is
// in bytes. `role` is "source" or "destination".
cudaError_t vgpu_box_in_array(const void *handle, struct cudaPos corner, vgpu_box_size size,
                              const char *role, vgpu_box *box);

// Fills in all but `asynchronous`. Either end may be an array.
cudaError_t vgpu_plan_3d_copy(const struct cudaMemcpy3DParms *asked, vgpu_copy_arguments *copy);

// An array is on the device. Fails with `code` if the direction puts one on the host.
cudaError_t vgpu_check_array_direction(bool to_array, bool from_array,
                                       enum cudaMemcpyKind direction, cudaError_t code);

#endif
