// Several GPUs. A program's GPUs all lie in one vgpu_device, and are told apart by their ordinals.
// They share its address space, as under unified addressing, and its queue and checkers, so that
// what one does is judged against the others. Each stream, event, module and region belongs to one.
#ifndef VGPU_DEVICE_PEERS_H
#define VGPU_DEVICE_PEERS_H

#include "device/state.h"

// The GPU of the current command or, while work runs, of that work's stream.
static inline uint32_t vgpu_ordinal(const vgpu_device *device) {
    return device->gpu->ordinal;
}

void vgpu_select_gpu(vgpu_device *device, uint32_t ordinal);

// Between these, vgpu_region_near finds only what the selected GPU's own threads can reach. Copies
// need no such limit: they reach every GPU.
void vgpu_confine_to_gpu(vgpu_device *device);
void vgpu_end_confinement(vgpu_device *device);

// The GPUs that have the region mapped, and so must be idle before it is freed.
vgpu_gpu_set vgpu_gpus_mapping(const vgpu_device *device, const vgpu_region *region);

// A kernel is launched only into a stream of the selected GPU.
cudaError_t vgpu_check_own_stream(vgpu_device *device, const vgpu_stream *stream);

// Work in the stream can take a place in the default streams of other GPUs as well. The first goes
// before it is queued, and the second after.
void vgpu_follow_default_streams(vgpu_device *device, vgpu_stream *stream, vgpu_gpu_set gpus);
void vgpu_lead_default_streams(vgpu_device *device, vgpu_stream *stream, vgpu_gpu_set gpus);

// A wait of the host's (device/waits.h).
cudaError_t vgpu_wait_for_default_streams(vgpu_device *device, vgpu_gpu_set gpus);

// Ends all peer access to and from the selected GPU.
void vgpu_reset_peers(vgpu_device *device);

#endif
