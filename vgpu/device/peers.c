#include "device/peers.h"

#include "device/client.h"
#include "device/commands.h"
#include "device/events.h"
#include "device/waits.h"

void vgpu_select_gpu(vgpu_device *device, uint32_t ordinal) {
    vgpu_gpu *gpu = device->gpu;
    gpu->ordinal = ordinal;
    gpu->limits.heap_bytes = device->limits[ordinal][cudaLimitMallocHeapSize];
    gpu->limits.stack_bytes = device->limits[ordinal][cudaLimitStackSize];
}

void vgpu_confine_to_gpu(vgpu_device *device) {
    device->gpu->is_confined = device->gpu_count > 1;
    device->gpu->peers = device->peers[vgpu_ordinal(device)];
}

void vgpu_end_confinement(vgpu_device *device) {
    device->gpu->is_confined = false;
}

vgpu_gpu_set vgpu_gpus_mapping(const vgpu_device *device, const vgpu_region *region) {
    vgpu_gpu_set gpus = 0;
    for (uint32_t ordinal = 0; ordinal < device->gpu_count; ordinal++)
        if (vgpu_is_host_visible(region->kind) ||
            vgpu_can_reach(ordinal, device->peers[ordinal], region))
            gpus |= vgpu_only_gpu(ordinal);
    return gpus;
}

cudaError_t vgpu_check_own_stream(vgpu_device *device, const vgpu_stream *stream) {
    static const vgpu_failure foreign = {
        cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
        "A stream belongs to the device that was current when it was created. Call cudaSetDevice "
        "before creating it, and again before each launch into it."};
    if (stream->ordinal != vgpu_ordinal(device))
        return vgpu_fail(device, &foreign, "the stream is device %u's, but device %u is current",
                         stream->ordinal, vgpu_ordinal(device));
    return cudaSuccess;
}

void vgpu_follow_default_streams(vgpu_device *device, vgpu_stream *stream, vgpu_gpu_set gpus) {
    for (uint32_t ordinal = 0; ordinal < device->gpu_count; ordinal++)
        if (gpus & vgpu_only_gpu(ordinal))
            vgpu_order_streams(device, &device->queue.gpus[ordinal].default_stream, stream);
}

void vgpu_lead_default_streams(vgpu_device *device, vgpu_stream *stream, vgpu_gpu_set gpus) {
    for (uint32_t ordinal = 0; ordinal < device->gpu_count; ordinal++)
        if (gpus & vgpu_only_gpu(ordinal))
            vgpu_order_streams(device, stream, &device->queue.gpus[ordinal].default_stream);
}

cudaError_t vgpu_wait_for_default_streams(vgpu_device *device, vgpu_gpu_set gpus) {
    for (uint32_t ordinal = 0; ordinal < device->gpu_count; ordinal++)
        if (gpus & vgpu_only_gpu(ordinal))
            TRY(vgpu_wait_for_stream(device, &device->queue.gpus[ordinal].default_stream));
    return cudaSuccess;
}

void vgpu_reset_peers(vgpu_device *device) {
    device->peers[vgpu_ordinal(device)] = 0;
    for (uint32_t ordinal = 0; ordinal < device->gpu_count; ordinal++)
        device->peers[ordinal] &= ~vgpu_only_gpu(vgpu_ordinal(device));
}

// Libraries enable access without knowing whether the program has, so these are warnings.
cudaError_t vgpu_do_peer_access(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure twice = {
        cudaErrorPeerAccessAlreadyEnabled, SEVERITY_WARNING,
        "Access goes one way, from the current device to the peer, and lasts until it is disabled. "
        "For the other way, call cudaSetDevice first."};
    static const vgpu_failure never = {cudaErrorPeerAccessNotEnabled, SEVERITY_WARNING,
                                       "Disable access with the same device current as when it "
                                       "was enabled."};
    const uint32_t ordinal = vgpu_ordinal(device), peer = command->peer.ordinal;
    WELL_FORMED(peer < device->gpu_count);
    const bool has_access = device->peers[ordinal] & vgpu_only_gpu(peer);
    if (has_access == (command->peer.enables != 0))
        return vgpu_fail(device, has_access ? &twice : &never, "device %u has %s to device %u",
                         ordinal, has_access ? "access already" : "no access", peer);
    // Launches that are already queued keep the access that they had.
    vgpu_run_work(device, RUN_ALL);
    device->peers[ordinal] ^= vgpu_only_gpu(peer);
    return cudaSuccess;
}
