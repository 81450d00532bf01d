// Events. Recording one is in ordered/streams.c.
#include "client/core/requests.h"
#include "client/report/print.h"

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(handle != NULL);
    REQUIRE(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    return vgpu_request_handle(HANDLE_EVENT, flags, 0, handle);
}

cudaError_t cudaEventCreate(cudaEvent_t *handle) {
    CALL();
    return cudaEventCreateWithFlags(handle, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
    DEVICE_CALL();
    return vgpu_request_destruction(HANDLE_EVENT, handle);
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
    DEVICE_CALL();
    return vgpu_request_wait(WAIT_EVENT, handle);
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
    DEVICE_CALL();
    return vgpu_request_query(WAIT_EVENT, handle);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t from, cudaEvent_t to) {
    DEVICE_CALL();
    REQUIRE(milliseconds != NULL);
    vgpu_command command = vgpu_new_command(COMMAND_ELAPSED_TIME);
    command.events.since = (uintptr_t)from;
    command.events.event = (uintptr_t)to;
    vgpu_reply reply = vgpu_exchange(&command, NULL);
    if (reply.status == cudaErrorNotReady)
        return cudaErrorNotReady;
    TRY(vgpu_note_status(reply.status));
    *milliseconds = (float)((double)(int64_t)reply.values[0] / 1e6);
    vgpu_note_that_times_were_given();
    return cudaSuccess;
}
ALSO_NAMED(cudaEventElapsedTime, cudaEventElapsedTime_v2);
