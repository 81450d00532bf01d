// Texture and surface objects. The GPU lists them, since kernels look them up.
#ifndef VGPU_DEVICE_TEXTURES_H
#define VGPU_DEVICE_TEXTURES_H

#include "device/device.h"

// Destroys those of the current GPU.
void vgpu_reset_textures(vgpu_device *device);

#endif
