// The rules for a launch's thread block clusters, and a kernel's attributes that concern them.
#ifndef VGPU_DEVICE_CLUSTERS_H
#define VGPU_DEVICE_CLUSTERS_H

#include "device/kernels.h"
#include "protocol/status.h"

// For a kernel with __block_size__, which also fixes its clusters: turns the shape that the launch
// gave into the one that runs.
cudaError_t vgpu_apply_block_size(vgpu_device *device, const vgpu_kernel_facts *facts,
                                  vgpu_launch_shape *shape);

// The clusters that the launch or its kernel asks for, or zeros if neither does.
cudaError_t vgpu_choose_clusters(vgpu_device *device, const vgpu_function *function,
                                 const vgpu_launch_shape *shape, uint32_t cluster[3]);

cudaError_t vgpu_set_cluster_attribute(vgpu_device *device, vgpu_function *function,
                                       uint32_t attribute, int value);

#endif
