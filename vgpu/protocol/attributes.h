// A device's properties and attributes, which the host and kernels can both ask for.
#ifndef VGPU_PROTOCOL_ATTRIBUTES_H
#define VGPU_PROTOCOL_ATTRIBUTES_H

#include <stdbool.h>

#include "protocol/profile.h"

// False for a number that is no cudaDeviceAttr.
bool vgpu_device_attribute(const vgpu_profile *card, int ordinal, int attribute, int *value);

// Fills in a zeroed cudaDeviceProp, from luidDeviceNodeMask on.
void vgpu_lay_out_properties(const vgpu_profile *card, int ordinal, char *properties, bool cuda_12);

#endif
