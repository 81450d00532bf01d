// Streams, and the host functions that run on them.
#include <sys/param.h>

#include "runtime/core/order.h"

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority) {
    DEVICE_CALL();
    REQUIRE(handle != NULL);
    REQUIRE(flags == cudaStreamDefault || flags == cudaStreamNonBlocking);
    vgpu_stream stream =
        vgpu_make_stream(flags, MAX(GREATEST_PRIORITY, MIN(priority, LEAST_PRIORITY)));
    *handle = vgpu_open_handle(&vgpu_stream_kind, vgpu_clone(&stream, sizeof stream));
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags) {
    CALL();
    return cudaStreamCreateWithPriority(handle, flags, LEAST_PRIORITY);
}

cudaError_t cudaStreamCreate(cudaStream_t *handle) {
    CALL();
    return cudaStreamCreateWithFlags(handle, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    DEVICE_CALL();
    return vgpu_close_handle(&vgpu_stream_kind, handle);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = LEAST_PRIORITY;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

#define STREAM_GETTER(name, type, value)                                                           \
    cudaError_t name(cudaStream_t handle, type *result) {                                          \
        DEVICE_CALL();                                                                             \
        REQUIRE(result != NULL);                                                                   \
        vgpu_stream *stream;                                                                       \
        TRY(vgpu_find_stream(handle, &stream));                                                    \
        *result = (value);                                                                         \
        return cudaSuccess;                                                                        \
    }                                                                                              \
    ALSO_NAMED(name, ptsz)

STREAM_GETTER(cudaStreamGetFlags, unsigned, stream->flags);
STREAM_GETTER(cudaStreamGetPriority, int, stream->priority);
STREAM_GETTER(cudaStreamGetId, unsigned long long, stream->number + 1);
STREAM_GETTER(cudaStreamGetDevice, int, 0);
STREAM_GETTER(cudaStreamIsCapturing, enum cudaStreamCaptureStatus, cudaStreamCaptureStatusNone);

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
    DEVICE_CALL();
    vgpu_stream *stream;
    TRY(vgpu_find_stream(handle, &stream));
    return vgpu_wait_for_stream(stream);
}
ALSO_NAMED(cudaStreamSynchronize, ptsz);

// The work is always done, and a host that has learnt so has in effect waited for it.
cudaError_t cudaStreamQuery(cudaStream_t handle) {
    CALL();
    return cudaStreamSynchronize(handle);
}
ALSO_NAMED(cudaStreamQuery, ptsz);

// A host function runs outside the lock, since it may wait for a thread that is calling CUDA.
static cudaError_t reach_host_function(const char *name, cudaStream_t handle, bool given,
                                       cudaError_t *status) {
    CALL_NAMED(name);
    TRY(vgpu_surfaced_fault());
    TRY(given ? cudaSuccess : vgpu_fail_requirement("function != NULL"));
    vgpu_stream *stream;
    TRY(vgpu_find_stream(handle, &stream));
    *status = vgpu_wait_for_stream(stream);
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data) {
    cudaError_t status;
    TRY(reach_host_function(__func__, handle, function != NULL, &status));
    if (function && status == cudaSuccess)
        function(data);
    return cudaSuccess;
}
ALSO_NAMED(cudaLaunchHostFunc, ptsz);

cudaError_t cudaStreamAddCallback(cudaStream_t handle,
                                  void (*function)(cudaStream_t, cudaError_t, void *), void *data) {
    cudaError_t status;
    TRY(reach_host_function(__func__, handle, function != NULL, &status));
    if (function)
        function(handle, status, data);
    return cudaSuccess;
}
ALSO_NAMED(cudaStreamAddCallback, ptsz);
