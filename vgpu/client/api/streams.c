// Making and destroying streams. The calls that use one are in ordered/.
#include "client/core/hints.h"
#include "client/core/launch.h"
#include "client/core/requests.h"

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority) {
    DEVICE_CALL();
    REQUIRE(handle != NULL);
    REQUIRE(flags == cudaStreamDefault || flags == cudaStreamNonBlocking);
    return vgpu_request_handle(HANDLE_STREAM, flags, vgpu_nearest_priority(priority), handle);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags) {
    CALL();
    return cudaStreamCreateWithPriority(handle, flags, VGPU_LEAST_PRIORITY);
}

cudaError_t cudaStreamCreate(cudaStream_t *handle) {
    CALL();
    return cudaStreamCreateWithFlags(handle, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    DEVICE_CALL();
    vgpu_forget_accepted_launches();
    return vgpu_request_destruction(HANDLE_STREAM, handle);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = VGPU_LEAST_PRIORITY;
    if (greatest)
        *greatest = VGPU_GREATEST_PRIORITY;
    return cudaSuccess;
}
