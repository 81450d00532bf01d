#include "device/settings.h"

#include "device/client.h"
#include "device/commands.h"
#include "device/peers.h"
#include "device/textures.h"
#include "device/waits.h"

enum { LARGEST_STACK = 512 * 1024 }; // a thread's local memory, on every card
enum { LARGEST_L2_FETCH = 128 };
enum { FEWEST_PENDING_LAUNCHES = 32 }; // a card raises a lower limit to this

static void reset_limits(vgpu_device *device, uint32_t ordinal) {
    uint64_t *limits = device->limits[ordinal];
    memset(limits, 0, sizeof device->limits[ordinal]);
    limits[cudaLimitStackSize] = device->profile.stack_bytes;
    limits[cudaLimitMallocHeapSize] = device->profile.heap_bytes;
    limits[cudaLimitPrintfFifoSize] = 1 << 20;
    limits[cudaLimitDevRuntimePendingLaunchCount] = 2048;
    limits[cudaLimitMaxL2FetchGranularity] = 64;
}

void vgpu_adopt_profile(vgpu_device *device, const vgpu_profile *profile) {
    device->profile = *profile;
    vgpu_limits *limits = &device->gpu->limits;
    limits->multiprocessors = profile->multiprocessors;
    limits->threads_per_multiprocessor = profile->threads_per_multiprocessor;
    limits->blocks_per_multiprocessor = profile->blocks_per_multiprocessor;
    for (uint32_t ordinal = 0; ordinal < device->gpu_count; ordinal++)
        reset_limits(device, ordinal);
}

cudaError_t vgpu_check_limit(vgpu_device *device, uint64_t limit) {
    static const vgpu_failure unknown = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                         "Pass a cudaLimit, such as cudaLimitMallocHeapSize."};
    if (limit >= VGPU_LIMIT_KINDS)
        return vgpu_fail(device, &unknown, "there is no limit number %d", (int)limit);
    return cudaSuccess;
}

cudaError_t vgpu_do_get_limit(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    TRY(vgpu_check_limit(device, command->setting.which));
    device->reply.values[0] = device->limits[vgpu_ordinal(device)][command->setting.which];
    return cudaSuccess;
}

static uint64_t largest_cache_setting(const vgpu_device *device, uint32_t limit) {
    if (limit == cudaLimitPersistingL2CacheSize)
        return device->profile.persisting_l2_bytes;
    return limit == cudaLimitMaxL2FetchGranularity ? LARGEST_L2_FETCH : UINT64_MAX;
}

cudaError_t vgpu_do_set_limit(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure beyond_cache = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "Cards differ: set aside no more than the device's persistingL2CacheMaxSize, and fetch no "
        "more than a cache line."};
    static const vgpu_failure too_deep = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                          "The size is for each thread, not for all of them."};
    TRY(vgpu_check_limit(device, command->setting.which));
    if (command->setting.which == cudaLimitStackSize && command->setting.value > LARGEST_STACK)
        return vgpu_fail(device, &too_deep, "a thread can have at most %d bytes of stack",
                         LARGEST_STACK);
    if (command->setting.value > largest_cache_setting(device, command->setting.which))
        return vgpu_fail(device, &beyond_cache, "this card allows at most %d bytes",
                         (int)largest_cache_setting(device, command->setting.which));
    // Launches that are already queued keep the old limit.
    vgpu_run_work(device, RUN_ALL);
    device->limits[vgpu_ordinal(device)][command->setting.which] = command->setting.value;
    if (command->setting.which == cudaLimitDevRuntimePendingLaunchCount &&
        command->setting.value < FEWEST_PENDING_LAUNCHES)
        device->limits[vgpu_ordinal(device)][command->setting.which] = FEWEST_PENDING_LAUNCHES;
    return cudaSuccess;
}

cudaError_t vgpu_do_reset(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    (void)command;
    cudaError_t status = vgpu_wait_for_device(device);
    if (status == VGPU_PENDING || device->stopped)
        return status;
    // After a fault, a card stays lost to the process that caused it.
    if (status != cudaSuccess)
        device->fault = cudaErrorDevicesUnavailable;
    // Other GPUs' queued work may use this one's memory.
    vgpu_run_work(device, RUN_ALL);
    vgpu_free_everything(device);
    vgpu_close_handles(device, vgpu_only_gpu(vgpu_ordinal(device)));
    vgpu_reset_modules(device);
    vgpu_reset_textures(device);
    vgpu_reset_pools(device);
    vgpu_reset_peers(device);
    reset_limits(device, vgpu_ordinal(device));
    return cudaSuccess;
}
