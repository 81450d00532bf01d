// Asking about a stream, waiting for it, and queueing what is neither a launch nor a copy.
#include "client/api/ordered/ordered.h"
#include "client/graphs/capture.h"

// `facts` are the stream's flags, priority, number and device.
#define STREAM_GETTER(name, type, value, works_in_capture)                                         \
    cudaError_t PTSZ(name)(cudaStream_t stream, type * result) {                                   \
        DEVICE_CALL();                                                                             \
        REQUIRE(result != NULL);                                                                   \
        if (!(works_in_capture))                                                                   \
            TRY(vgpu_refuse_if_captured(or_default(stream)));                                      \
        vgpu_reply facts = vgpu_request_handle_facts(HANDLE_STREAM, or_default(stream));           \
        TRY(facts.status);                                                                         \
        *result = (type)(value);                                                                   \
        return cudaSuccess;                                                                        \
    }

STREAM_GETTER(cudaStreamGetFlags, unsigned, facts.values[0], false)
STREAM_GETTER(cudaStreamGetPriority, int, facts.values[1], true)
STREAM_GETTER(cudaStreamGetId, unsigned long long, facts.values[2] + 1, false)
STREAM_GETTER(cudaStreamGetDevice, int, facts.values[3], true)

cudaError_t PTSZ(cudaStreamSynchronize)(cudaStream_t stream) {
    DEVICE_CALL();
    return vgpu_request_wait(WAIT_STREAM, or_default(stream));
}

cudaError_t PTSZ(cudaStreamQuery)(cudaStream_t stream) {
    DEVICE_CALL();
    return vgpu_request_query(WAIT_STREAM, or_default(stream));
}

static cudaError_t enqueue_event(vgpu_command_kind kind, cudaEvent_t event, cudaStream_t stream,
                                 bool is_external) {
    vgpu_command command = vgpu_stream_command(kind, or_default(stream));
    command.events.event = (uintptr_t)event;
    return is_external ? vgpu_capture_external_event(&command) : vgpu_ask(&command, NULL).status;
}

cudaError_t PTSZ(cudaEventRecord)(cudaEvent_t event, cudaStream_t stream) {
    DEVICE_CALL();
    return enqueue_event(COMMAND_RECORD_EVENT, event, stream, false);
}

cudaError_t PTSZ(cudaEventRecordWithFlags)(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(flags <= cudaEventRecordExternal);
    return enqueue_event(COMMAND_RECORD_EVENT, event, stream, flags != 0);
}

cudaError_t PTSZ(cudaStreamWaitEvent)(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(flags <= cudaEventWaitExternal);
    return enqueue_event(COMMAND_FOLLOW_EVENT, event, stream, flags != 0);
}

static cudaError_t enqueue_function(cudaStream_t stream, void *function, void *data,
                                    bool takes_status) {
    REQUIRE(function != NULL);
    vgpu_command command = vgpu_stream_command(COMMAND_HOST_FUNCTION, or_default(stream));
    command.function = (vgpu_host_function){(uintptr_t)function, (uintptr_t)data, takes_status};
    return vgpu_ask(&command, NULL).status;
}

cudaError_t PTSZ(cudaLaunchHostFunc)(cudaStream_t stream, void *function, void *data) {
    DEVICE_CALL();
    return enqueue_function(stream, function, data, false);
}

cudaError_t PTSZ(cudaStreamAddCallback)(cudaStream_t stream, void *function, void *data) {
    DEVICE_CALL();
    return enqueue_function(stream, function, data, true);
}

static vgpu_command memory_command(vgpu_command_kind kind, cudaStream_t stream) {
    vgpu_command command = vgpu_stream_command(kind, or_default(stream));
    command.memory.in_stream = true;
    return command;
}

cudaError_t PTSZ(cudaMallocAsync)(void **pointer, size_t size, cudaStream_t stream) {
    DEVICE_CALL();
    return vgpu_request_memory(memory_command(COMMAND_ALLOCATE, stream), MEMORY_DEVICE, size,
                               pointer);
}

cudaError_t PTSZ(cudaMallocFromPoolAsync)(void **pointer, size_t size, cudaMemPool_t pool,
                                          cudaStream_t stream) {
    DEVICE_CALL();
    REQUIRE(pool != NULL);
    vgpu_command command = memory_command(COMMAND_ALLOCATE, stream);
    command.memory.pool = (uintptr_t)pool;
    return vgpu_request_memory(command, MEMORY_DEVICE, size, pointer);
}

cudaError_t PTSZ(cudaFreeAsync)(void *pointer, cudaStream_t stream) {
    DEVICE_CALL();
    return vgpu_request_free(memory_command(COMMAND_FREE, stream), MEMORY_DEVICE, pointer);
}

// A hint, which changes no result.
cudaError_t PTSZ(cudaStreamAttachMemAsync)(cudaStream_t stream, const void *pointer) {
    DEVICE_CALL();
    TRY(vgpu_refuse_if_captured(or_default(stream)));
    TRY(vgpu_request_handle_facts(HANDLE_STREAM, or_default(stream)).status);
    return vgpu_request_description(pointer, EXPECT_MANAGED).status;
}
