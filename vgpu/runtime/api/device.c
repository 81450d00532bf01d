// Choosing, configuring, waiting for and resetting the one device.
#include "runtime/core/allocations.h"
#include "runtime/core/limits.h"
#include "runtime/core/order.h"

typedef struct {
    unsigned flags;
    enum cudaFuncCache cache;
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
} settings;

#define DEFAULT_SETTINGS                                                                           \
    {                                                                                              \
        .limits = {                                                                                \
            [cudaLimitStackSize] = 1024,                                                           \
            [cudaLimitPrintfFifoSize] = 1 << 20,                                                   \
            [cudaLimitDevRuntimePendingLaunchCount] = 2048,                                        \
            [cudaLimitMaxL2FetchGranularity] = 64,                                                 \
        }                                                                                          \
    }

static settings current = DEFAULT_SETTINGS;

#define GETTER(name, type, value)                                                                  \
    cudaError_t name(type *result) {                                                               \
        CALL();                                                                                    \
        REQUIRE(result != NULL);                                                                   \
        *result = (value);                                                                         \
        return cudaSuccess;                                                                        \
    }

GETTER(cudaGetDeviceCount, int, 1)
GETTER(cudaGetDevice, int, 0)
GETTER(cudaChooseDevice, int, 0)
GETTER(cudaRuntimeGetVersion, int, vgpu_toolkit_major() * 1000)
GETTER(cudaDriverGetVersion, int, vgpu_toolkit_major() * 1000 + 90)
GETTER(cudaGetDeviceFlags, unsigned, current.flags | cudaDeviceMapHost)
GETTER(cudaDeviceGetCacheConfig, enum cudaFuncCache, current.cache)
GETTER(cudaDeviceGetSharedMemConfig, int, cudaSharedMemBankSizeFourByte)

cudaError_t cudaSetDevice(int device) {
    CALL();
    return vgpu_check_device(device);
}

cudaError_t cudaInitDevice(int device) {
    CALL();
    return vgpu_check_device(device);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    CALL();
    REQUIRE((flags & ~cudaDeviceMask) == 0);
    current.flags = flags;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cache) {
    DEVICE_CALL();
    current.cache = cache;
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

static cudaError_t check_limit(enum cudaLimit limit) {
    static const vgpu_failure unknown = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                         "Pass a cudaLimit, such as cudaLimitMallocHeapSize."};
    if ((unsigned)limit >= COUNT_OF(current.limits))
        return vgpu_fail(&unknown, "there is no limit number %d", limit);
    return cudaSuccess;
}

static size_t *value_of(enum cudaLimit limit) {
    return limit == cudaLimitMallocHeapSize ? &vgpu_the_gpu->limits.heap_bytes
                                            : &current.limits[limit];
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    DEVICE_CALL();
    TRY(check_limit(limit));
    *value_of(limit) = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    DEVICE_CALL();
    REQUIRE(value != NULL);
    TRY(check_limit(limit));
    *value = *value_of(limit);
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *possible, int device, int peer) {
    CALL();
    REQUIRE(possible != NULL);
    TRY(vgpu_check_device(device));
    TRY(vgpu_check_device(peer));
    *possible = false;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer) {
    static const vgpu_failure no_peer = {cudaErrorPeerAccessUnsupported, SEVERITY_WARNING,
                                         "Ask cudaDeviceCanAccessPeer first."};
    DEVICE_CALL();
    TRY(vgpu_check_device(peer));
    return vgpu_fail(&no_peer, "a device is not its own peer");
}

cudaError_t cudaDeviceSynchronize(void) {
    CALL();
    return vgpu_wait_for_device();
}

// After a fault, a card stays lost to the process that caused it.
cudaError_t cudaDeviceReset(void) {
    CALL();
    if (vgpu_wait_to_clean_up() != cudaSuccess)
        vgpu_set_fault(cudaErrorDevicesUnavailable);
    vgpu_take_back_everything();
    vgpu_close_all_handles();
    vgpu_reset_modules();
    current = (settings)DEFAULT_SETTINGS;
    return cudaSuccess;
}

// CUDA 12's older names. They are weak, since programs for CUDA 13 may bring their own.
#define OLD_NAME(old, call) extern __typeof__(call) old __attribute__((weak, alias(#call)))
OLD_NAME(cudaThreadSynchronize, cudaDeviceSynchronize);
OLD_NAME(cudaThreadExit, cudaDeviceReset);
OLD_NAME(cudaThreadSetLimit, cudaDeviceSetLimit);
OLD_NAME(cudaThreadGetLimit, cudaDeviceGetLimit);
OLD_NAME(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig);
OLD_NAME(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig);
