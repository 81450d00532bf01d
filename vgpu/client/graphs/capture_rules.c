// What each command does while streams are being captured. The codes, and which failures invalidate
// a capture, are a card's (tests/conformance/runtime/capture.cu).
#include "client/core/requests.h"
#include "client/graphs/capture.h"
#include "client/graphs/contents.h"
#include "client/report/process.h"

// In place of a status: no capture takes or forbids the command, so it goes to the device.
#define PASS VGPU_PENDING

// An event that was last recorded in a capture stands for nodes, and not for a time.
typedef struct {
    uint64_t capture;
    vgpu_node_handles nodes;
} captured_event;

static vgpu_map captured_events;
static _Thread_local enum cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
    CALL();
    REQUIRE(mode != NULL && *mode <= cudaStreamCaptureModeRelaxed);
    const enum cudaStreamCaptureMode old = thread_mode;
    thread_mode = *mode;
    *mode = old;
    return cudaSuccess;
}

static cudaError_t invalidate(vgpu_capture *capture, const vgpu_failure *failure, const char *why) {
    capture->is_invalidated = true;
    return vgpu_fail(failure, "%s, so the capture that began at line %d gives no graph", why,
                     capture->line);
}

static cudaError_t refuse_in(const vgpu_captured_stream *stream) {
    static const vgpu_failure not_captured = {
        cudaErrorStreamCaptureUnsupported, SEVERITY_ERROR,
        "Captured work does not run until its graph is launched, so nothing can wait for it or ask "
        "about it. Make this call after cudaStreamEndCapture. For a callback, use "
        "cudaLaunchHostFunc; for a graph, cudaGraphAddChildGraphNode."};
    return invalidate(stream->capture, &not_captured,
                      "it is not allowed while the stream is being captured");
}

cudaError_t vgpu_refuse_if_captured(cudaStream_t handle) {
    const vgpu_command command = vgpu_stream_command(COMMAND_DESCRIBE_HANDLE, handle);
    const vgpu_captured_stream *stream = vgpu_captured_stream_of(&command);
    return stream ? refuse_in(stream) : cudaSuccess;
}

static bool is_legacy(uint64_t stream) {
    return stream == 0 || stream == (uintptr_t)cudaStreamLegacy;
}

typedef bool conflict(const vgpu_captured_stream *stream, const vgpu_command *command);

static bool is_on_same_device(const vgpu_captured_stream *stream, const vgpu_command *command) {
    return stream->ordinal == command->ordinal;
}

static bool follows_legacy_stream(const vgpu_captured_stream *stream, const vgpu_command *command) {
    return is_legacy(command->stream) && stream->is_blocking && is_on_same_device(stream, command);
}

static bool forbids_unsafe_calls(const vgpu_captured_stream *stream, const vgpu_command *command) {
    const vgpu_capture *capture = stream->capture;
    if (thread_mode == cudaStreamCaptureModeRelaxed ||
        capture->mode == cudaStreamCaptureModeRelaxed)
        return false;
    return capture->thread == command->thread || (thread_mode == cudaStreamCaptureModeGlobal &&
                                                  capture->mode == cudaStreamCaptureModeGlobal);
}

// Invalidates every capture that the command conflicts with.
static cudaError_t refuse_conflicts(const vgpu_command *command, conflict *conflicts,
                                    const vgpu_failure *failure, const char *why) {
    size_t count;
    vgpu_captured_stream *const *streams = vgpu_captured_streams(&count);
    vgpu_capture *found = NULL;
    for (size_t i = 0; i < count; i++) {
        if (conflicts(streams[i], command)) {
            found = streams[i]->capture;
            found->is_invalidated = true;
        }
    }
    return found ? invalidate(found, failure, why) : cudaSuccess;
}

static const vgpu_failure uses_legacy_stream = {
    cudaErrorStreamCaptureImplicit, SEVERITY_ERROR,
    "The default stream waits for other streams, and cannot be captured. Give every launch the "
    "captured stream, as in <<<blocks, threads, 0, stream>>>, and use cudaMemcpyAsync, "
    "cudaMemsetAsync and cublasSetStream with it."};

static cudaError_t refuse_legacy_stream(const vgpu_command *command) {
    return refuse_conflicts(command, follows_legacy_stream, &uses_legacy_stream,
                            "it uses the default stream");
}

static cudaError_t refuse_unsafe(const vgpu_command *command) {
    static const vgpu_failure unsafe = {
        cudaErrorStreamCaptureUnsupported, SEVERITY_ERROR,
        "A graph would not repeat this call. Make it before cudaStreamBeginCapture or after "
        "cudaStreamEndCapture. For memory, cudaMallocAsync and cudaFreeAsync can be captured."};
    return refuse_conflicts(command, forbids_unsafe_calls, &unsafe,
                            "it is not allowed during a capture");
}

cudaError_t vgpu_refuse_if_unsafe(void) {
    const vgpu_command command = vgpu_new_command(COMMAND_WAIT);
    return refuse_unsafe(&command);
}

cudaError_t vgpu_find_captured_stream(cudaStream_t handle, vgpu_captured_stream **found) {
    const vgpu_command command = vgpu_stream_command(COMMAND_DESCRIBE_HANDLE, handle);
    size_t count;
    vgpu_captured_stream *const *streams = vgpu_captured_streams(&count);
    for (size_t i = 0; i < count; i++)
        if (follows_legacy_stream(streams[i], &command))
            return vgpu_note_status(cudaErrorStreamCaptureImplicit);
    *found = vgpu_captured_stream_of(&command);
    return *found ? cudaSuccess : vgpu_request_handle_facts(HANDLE_STREAM, handle).status;
}

static void forget_event(uint64_t handle) {
    captured_event *event = vgpu_map_get(&captured_events, handle);
    if (event) {
        vgpu_map_remove(&captured_events, handle);
        free(event->nodes.items);
        free(event);
    }
}

static cudaError_t record_event(const vgpu_captured_stream *stream, uint64_t handle) {
    TRY(vgpu_request_handle_facts(HANDLE_EVENT, (void *)handle).status);
    forget_event(handle);
    captured_event *event = NEW(captured_event, .capture = stream->capture->id);
    for (size_t i = 0; i < stream->last_nodes.count; i++)
        APPEND(event->nodes, stream->last_nodes.items[i]);
    vgpu_map_put(&captured_events, handle, event);
    return cudaSuccess;
}

static const char ONLY_FOR_EDGES[] =
    "An event that is recorded in a capture only makes edges of the graph, and holds no time. "
    "Record it before or after cudaGraphLaunch, or with cudaEventRecordExternal.";
static const vgpu_failure stale_event = {cudaErrorInvalidValue, SEVERITY_ERROR, ONLY_FOR_EDGES};
static const char STALE[] = "the event was last recorded in a capture that has ended";

// For a call that wants the event to have happened.
static cudaError_t refuse_captured_event(uint64_t handle, bool invalidates) {
    static const vgpu_failure captured = {cudaErrorCapturedEvent, SEVERITY_ERROR, ONLY_FOR_EDGES};
    static const char WHY[] = "the event was recorded in a stream that is being captured";
    const captured_event *event = vgpu_map_get(&captured_events, handle);
    if (!event)
        return cudaSuccess;
    vgpu_capture *capture = vgpu_capture_numbered(event->capture);
    if (!capture)
        return vgpu_fail(&stale_event, STALE);
    return invalidates ? invalidate(capture, &captured, WHY) : vgpu_fail(&captured, WHY);
}

static cudaError_t follow_event(vgpu_captured_stream *stream, const vgpu_command *command) {
    static const vgpu_failure isolation = {
        cudaErrorStreamCaptureIsolation, SEVERITY_ERROR,
        "A graph has no edge to work outside it. Wait for the event before the capture begins or "
        "the graph is launched, or pass cudaEventWaitExternal."};
    static const vgpu_failure merge = {
        cudaErrorStreamCaptureMerge, SEVERITY_ERROR,
        "Begin the capture in one stream only. Others join it by waiting for its events."};
    const captured_event *event = vgpu_map_get(&captured_events, command->events.event);
    if (!event && !stream)
        return refuse_legacy_stream(command) ?: PASS;
    if (!event) {
        const vgpu_reply facts =
            vgpu_request_handle_facts(HANDLE_EVENT, (void *)command->events.event);
        TRY(facts.status);
        const bool is_recorded = facts.values[0];
        return is_recorded ? invalidate(stream->capture, &isolation,
                                        "the event was recorded outside the capture")
                           : cudaSuccess;
    }
    vgpu_capture *capture = vgpu_capture_numbered(event->capture);
    if (!capture)
        return stream ? invalidate(stream->capture, &stale_event, STALE)
                      : vgpu_fail(&stale_event, STALE);
    if (is_legacy(command->stream))
        return invalidate(capture, &uses_legacy_stream, "it uses the default stream");
    if (stream && stream->capture != capture) {
        capture->is_invalidated = true;
        return invalidate(stream->capture, &merge, "the event belongs to another capture");
    }
    if (!stream)
        TRY(vgpu_join_capture(command, capture, &stream));
    vgpu_add_last_nodes(stream, (vgpu_dependencies){event->nodes.items, NULL, event->nodes.count});
    return cudaSuccess;
}

static cudaError_t judge_wait(const vgpu_captured_stream *stream, const vgpu_command *command) {
    static const vgpu_failure waits_for_all = {
        cudaErrorStreamCaptureUnsupported, SEVERITY_ERROR,
        "Captured work does not run until its graph is launched. Wait after cudaGraphLaunch."};
    if (command->wait.is_for_timer)
        return PASS;
    if (command->wait.target == WAIT_DEVICE)
        return refuse_conflicts(command, is_on_same_device, &waits_for_all,
                                "it waits for a stream that is being captured")
                   ?: PASS;
    if (command->wait.target == WAIT_EVENT)
        TRY(refuse_captured_event(command->wait.event, true));
    else
        TRY(stream ? refuse_in(stream) : refuse_legacy_stream(command));
    return refuse_unsafe(command) ?: PASS;
}

static cudaError_t capture_work(vgpu_captured_stream *stream, const vgpu_command *command,
                                const void *payload, vgpu_reply *reply) {
    const bool moves_bytes = command->kind == COMMAND_COPY || command->kind == COMMAND_FILL;
    if (moves_bytes && !command->copy.asynchronous)
        return refuse_in(stream);
    if (command->kind == COMMAND_HOST_FUNCTION && command->function.takes_status)
        return refuse_in(stream);
    if (command->kind == COMMAND_LAUNCH && command->ordinal != stream->ordinal)
        return PASS; // which the device refuses
    const vgpu_box_size *size = &command->copy.size;
    if (moves_bytes && (size->width == 0 || size->height == 0 || size->depth == 0))
        return cudaSuccess;
    vgpu_command own = *command;
    own.ordinal = stream->ordinal;
    vgpu_node_content content;
    *reply = vgpu_content_of_command(&own, payload, &content);
    if (reply->status == cudaSuccess && reply->values[0] == 0)
        vgpu_capture_node(stream, content);
    else if (reply->status != cudaSuccess && !moves_bytes)
        stream->capture->is_invalidated = true;
    return reply->status;
}

static cudaError_t capture_memory(vgpu_captured_stream *stream, vgpu_command command,
                                  vgpu_reply *reply) {
    const vgpu_graph *graph = stream->capture->graph;
    const bool allocates = command.kind == COMMAND_ALLOCATE;
    if ((allocates ? command.memory.size : command.memory.address) == 0)
        return cudaSuccess;
    command.ordinal = stream->ordinal;
    vgpu_node_content content;
    TRY(allocates ? vgpu_make_allocation(graph, command, &content)
                  : vgpu_make_free(graph, command, &content));
    reply->values[0] = content.command.memory.address;
    vgpu_capture_node(stream, content);
    return cudaSuccess;
}

static cudaError_t in_captured_stream(vgpu_captured_stream *stream, const vgpu_command *command,
                                      const void *payload, vgpu_reply *reply) {
    // The call that invalidated it has been reported.
    if (stream->capture->is_invalidated)
        return cudaErrorStreamCaptureInvalidated;
    switch (command->kind) {
    case COMMAND_RECORD_EVENT:
        return record_event(stream, command->events.event);
    case COMMAND_FOLLOW_EVENT:
        return follow_event(stream, command);
    case COMMAND_ALLOCATE:
    case COMMAND_FREE:
        return capture_memory(stream, *command, reply);
    case COMMAND_LAUNCH_GRAPH:
        return refuse_in(stream);
    default:
        if (command->kind != COMMAND_HOST_FUNCTION && !vgpu_is_device_work(command->kind))
            vgpu_stop_unsupported("this call in a stream that is being captured");
        return capture_work(stream, command, payload, reply);
    }
}

static cudaError_t outside_captures(const vgpu_command *command) {
    switch (command->kind) {
    case COMMAND_RECORD_EVENT:
        TRY(refuse_legacy_stream(command));
        forget_event(command->events.event);
        return PASS;
    case COMMAND_FOLLOW_EVENT:
        return follow_event(NULL, command);
    case COMMAND_ELAPSED_TIME:
        TRY(refuse_captured_event(command->events.since, false));
        return refuse_captured_event(command->events.event, false) ?: PASS;
    case COMMAND_ALLOCATE:
    case COMMAND_FREE:
        if (command->memory.in_stream)
            TRY(refuse_legacy_stream(command));
        return refuse_unsafe(command) ?: PASS;
    case COMMAND_SET_LIMIT:
        return refuse_unsafe(command) ?: PASS;
    case COMMAND_RESET:
        vgpu_abandon_captures(command->ordinal);
        return PASS;
    case COMMAND_HOST_FUNCTION:
    case COMMAND_LAUNCH_GRAPH:
        return refuse_legacy_stream(command) ?: PASS;
    default:
        return vgpu_is_device_work(command->kind) ? refuse_legacy_stream(command) ?: PASS : PASS;
    }
}

static cudaError_t decide(const vgpu_command *command, const void *payload, vgpu_reply *reply) {
    vgpu_captured_stream *stream = vgpu_captured_stream_of(command);
    switch (command->kind) {
    case COMMAND_DESCRIBE_HANDLE:
    case COMMAND_SET_STREAM_HINTS:
        return PASS;
    case COMMAND_DESTROY_HANDLE:
        vgpu_leave_capture(command);
        forget_event(command->handle.value);
        return PASS;
    case COMMAND_WAIT:
        return judge_wait(stream, command);
    default:
        return stream ? in_captured_stream(stream, command, payload, reply)
                      : outside_captures(command);
    }
}

bool vgpu_intercept(const vgpu_command *command, const void *payload, vgpu_reply *reply) {
    if (!vgpu_is_any_stream_captured() && !captured_events.root)
        return false;
    *reply = (vgpu_reply){0};
    reply->status = decide(command, payload, reply);
    return reply->status != PASS;
}

cudaError_t vgpu_capture_external_event(const vgpu_command *command) {
    static const vgpu_failure not_captured = {cudaErrorIllegalState, SEVERITY_ERROR,
                                              "Pass 0 for the flags outside a capture."};
    vgpu_captured_stream *stream = vgpu_captured_stream_of(command);
    if (!stream)
        return vgpu_fail(&not_captured, "the flag is for a stream that is being captured");
    if (stream->capture->is_invalidated)
        return vgpu_note_status(cudaErrorStreamCaptureInvalidated);
    TRY(vgpu_request_handle_facts(HANDLE_EVENT, (void *)command->events.event).status);
    if (command->kind == COMMAND_RECORD_EVENT)
        forget_event(command->events.event);
    vgpu_node_content content;
    vgpu_content_of_command(command, NULL, &content);
    content.command.ordinal = stream->ordinal;
    vgpu_capture_node(stream, content);
    return cudaSuccess;
}
