// The forms in which a program hands the driver its code: PTX, a fat binary or a cubin.
#ifndef VGPU_CLIENT_DRIVER_IMAGES_H
#define VGPU_CLIENT_DRIVER_IMAGES_H

#include <stdint.h>

#include "client/core/call.h"
#include "client/core/fatbin.h"
#include "client/forward/cubin.h"

// Most calls do not say how long an image is.
#define UNKNOWN_SIZE SIZE_MAX

// Finds the image's PTX, and stops the program if it has none that the device could run.
// `was_assembled` is false for bare PTX, which may be wrong in any way.
cudaError_t vgpu_read_image(const void *image, size_t size, vgpu_fatbin *code, bool *was_assembled);

// A NUL follows the contents, which the caller frees.
cudaError_t vgpu_read_image_file(const char *path, vgpu_bytes *contents);

#endif
