// Events: a point in a stream's order, and the host's time when the stream reached it.
#include <time.h>

#include "runtime/core/order.h"
#include "runtime/report/report.h"

typedef struct {
    bool timed, recorded;
    double milliseconds;
    vgpu_clock clock;
} event;

static const vgpu_handle_kind event_kind = {"event", NULL};

static cudaError_t find_event(cudaEvent_t handle, event **found) {
    *found = vgpu_find_handle(&event_kind, handle);
    return *found ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(handle != NULL);
    REQUIRE(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    *handle = vgpu_open_handle(&event_kind, NEW(event, .timed = !(flags & cudaEventDisableTiming)));
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *handle) {
    CALL();
    return cudaEventCreateWithFlags(handle, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
    DEVICE_CALL();
    return vgpu_close_handle(&event_kind, handle);
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream_handle) {
    DEVICE_CALL();
    event *mark;
    vgpu_stream *stream;
    TRY(find_event(handle, &mark));
    TRY(vgpu_find_stream(stream_handle, &stream));
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    mark->recorded = true;
    mark->milliseconds = now.tv_sec * 1e3 + now.tv_nsec / 1e6;
    mark->clock = *vgpu_mark_stream(stream, NULL);
    return cudaSuccess;
}
ALSO_NAMED(cudaEventRecord, ptsz);

// The flags concern graphs alone.
cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream_handle) {
    CALL();
    return cudaEventRecord(handle, stream_handle);
}
ALSO_NAMED(cudaEventRecordWithFlags, ptsz);

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle) {
    DEVICE_CALL();
    event *mark;
    vgpu_stream *stream;
    TRY(find_event(handle, &mark));
    TRY(vgpu_find_stream(stream_handle, &stream));
    vgpu_mark_stream(stream, &mark->clock);
    return cudaSuccess;
}
ALSO_NAMED(cudaStreamWaitEvent, ptsz);

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
    DEVICE_CALL();
    event *mark;
    TRY(find_event(handle, &mark));
    return vgpu_wait_for(&mark->clock);
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
    CALL();
    return cudaEventSynchronize(handle);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t from, cudaEvent_t to) {
    static const vgpu_failure no_time = {
        cudaErrorInvalidResourceHandle, SEVERITY_WARNING,
        "Create both events without cudaEventDisableTiming, and pass each to cudaEventRecord."};
    DEVICE_CALL();
    REQUIRE(milliseconds != NULL);
    event *start, *stop;
    TRY(find_event(from, &start));
    TRY(find_event(to, &stop));
    if (!start->timed || !start->recorded || !stop->timed || !stop->recorded)
        return vgpu_fail(&no_time, "one of the events holds no time");
    *milliseconds = stop->milliseconds - start->milliseconds;
    vgpu_report.gave_times = true;
    return cudaSuccess;
}
ALSO_NAMED(cudaEventElapsedTime, v2);
