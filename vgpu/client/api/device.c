// Choosing, configuring, waiting for and resetting a device.
#include "client/core/contexts.h"
#include "client/core/launch.h"
#include "client/core/registered.h"
#include "client/core/requests.h"

// These change nothing, and are only remembered.
typedef struct {
    unsigned flags;
    enum cudaFuncCache cache;
} preferences;

static preferences *current(void) {
    static preferences by_device[VGPU_MOST_GPUS];
    return &by_device[vgpu_current_device()];
}

#define GETTER(name, type, value)                                                                  \
    cudaError_t name(type *result) {                                                               \
        CALL();                                                                                    \
        REQUIRE(result != NULL);                                                                   \
        *result = (value);                                                                         \
        return cudaSuccess;                                                                        \
    }

GETTER(cudaGetDeviceCount, int, vgpu_device_count())
GETTER(cudaGetDevice, int, vgpu_current_device())
GETTER(cudaChooseDevice, int, 0)
GETTER(cudaRuntimeGetVersion, int, vgpu_toolkit_major() * 1000)
GETTER(cudaDriverGetVersion, int, vgpu_toolkit_major() * 1000 + 90)
GETTER(cudaGetDeviceFlags, unsigned, current()->flags | cudaDeviceMapHost)
GETTER(cudaDeviceGetCacheConfig, enum cudaFuncCache, current()->cache)
GETTER(cudaDeviceGetSharedMemConfig, int, cudaSharedMemBankSizeFourByte)

cudaError_t cudaSetDevice(int device) {
    CALL();
    TRY(vgpu_set_current_device(device));
    vgpu_switch_to_primary_context();
    return cudaSuccess;
}

cudaError_t cudaInitDevice(int device) {
    CALL();
    return vgpu_check_device(device);
}

// Every device is available, so the thread gets the first of the list.
cudaError_t cudaSetValidDevices(const int *devices, int count) {
    CALL();
    REQUIRE(count >= 0 && count <= vgpu_device_count() && (devices != NULL || count == 0));
    for (int i = 0; i < count; i++)
        TRY(vgpu_check_device(devices[i]));
    return vgpu_set_current_device(count > 0 ? devices[0] : vgpu_current_device());
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    CALL();
    REQUIRE((flags & ~cudaDeviceMask) == 0);
    current()->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cache) {
    DEVICE_CALL();
    current()->cache = cache;
    return cudaSuccess;
}

// A card does nothing for these three either: its banks are fixed, and no profiler is attached.
cudaError_t cudaDeviceSetSharedMemConfig(void) {
    return cudaSuccess;
}

cudaError_t cudaProfilerStart(void) {
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void) {
    return cudaSuccess;
}

// There is no cache to clear.
cudaError_t cudaCtxResetPersistingL2Cache(void) {
    DEVICE_CALL();
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    DEVICE_CALL();
    vgpu_command command = vgpu_new_command(COMMAND_SET_LIMIT);
    command.setting.which = limit;
    command.setting.value = value;
    return vgpu_ask(&command, NULL).status;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    DEVICE_CALL();
    REQUIRE(value != NULL);
    vgpu_command command = vgpu_new_command(COMMAND_GET_LIMIT);
    command.setting.which = limit;
    vgpu_reply reply = vgpu_ask(&command, NULL);
    TRY(reply.status);
    *value = reply.values[0];
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    DEVICE_CALL();
    return vgpu_request_wait(WAIT_DEVICE, NULL);
}

cudaError_t cudaDeviceReset(void) {
    CALL();
    vgpu_command command = vgpu_new_command(COMMAND_RESET);
    TRY(vgpu_ask(&command, NULL).status);
    vgpu_unshare_all_registered();
    vgpu_note_device_reset();
    vgpu_forget_accepted_launches();
    *current() = (preferences){0};
    return cudaSuccess;
}

// CUDA 12's older names.
ALSO_NAMED(cudaDeviceSynchronize, cudaThreadSynchronize);
ALSO_NAMED(cudaDeviceReset, cudaThreadExit);
ALSO_NAMED(cudaDeviceSetLimit, cudaThreadSetLimit);
ALSO_NAMED(cudaDeviceGetLimit, cudaThreadGetLimit);
ALSO_NAMED(cudaDeviceSetCacheConfig, cudaThreadSetCacheConfig);
ALSO_NAMED(cudaDeviceGetCacheConfig, cudaThreadGetCacheConfig);
