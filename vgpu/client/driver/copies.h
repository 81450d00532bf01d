// The driver's description of a copy, in the runtime's terms.
#ifndef VGPU_CLIENT_DRIVER_COPIES_H
#define VGPU_CLIENT_DRIVER_COPIES_H

#include "client/driver/driver.h"

cudaError_t vgpu_translate_copy(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *translated);

#endif
