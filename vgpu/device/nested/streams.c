// The device runtime's streams and events. Each belongs to the launch whose thread made it.
#include "device/nested/calls.h"

enum {
    STREAM_LEGACY = 1,
    STREAM_PER_THREAD,
    STREAM_TAIL_LAUNCH,
    STREAM_FIRE_AND_FORGET,
    FIRST_HANDLE = 0x1000,
};

// The end of a stream, or an event's place in one.
typedef struct {
    vgpu_member *last; // NULL while nothing is before it
} point;

static const vgpu_failure unknown_handle = {
    cudaErrorInvalidValue, SEVERITY_ERROR,
    "In a kernel, a stream or an event can be used only by the grid that made it: not one from the "
    "host, from its parent or from a child."};

static cudaError_t create(const vgpu_kernel_call *call, vgpu_map *map) {
    const uint64_t handle = FIRST_HANDLE + call->family->handles_made++;
    TRY(vgpu_put_result(call, &handle, sizeof handle));
    vgpu_map_put(map, handle, NEW(point, NULL));
    return cudaSuccess;
}

static cudaError_t find(const vgpu_kernel_call *call, const vgpu_map *map, uint64_t handle,
                        point **found) {
    const bool was_made = handle - FIRST_HANDLE < call->family->handles_made;
    *found = was_made ? vgpu_map_get(map, handle) : NULL;
    if (*found)
        return cudaSuccess;
    vgpu_fail(call->device, &unknown_handle, "the %s is not one of this grid's, or is destroyed",
              map == &call->family->running->streams ? "stream" : "event");
    return unknown_handle.code;
}

static cudaError_t destroy(const vgpu_kernel_call *call, vgpu_map *map) {
    point *found;
    TRY(find(call, map, vgpu_argument(call, 0), &found));
    vgpu_map_remove(map, vgpu_argument(call, 0));
    free(found);
    return cudaSuccess;
}

// Either kind of stream is non-blocking in a kernel.
cudaError_t vgpu_create_device_stream(const vgpu_kernel_call *call) {
    static const vgpu_failure bad_flags = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                           "Pass cudaStreamNonBlocking."};
    if (vgpu_argument(call, 1) > cudaStreamNonBlocking)
        return vgpu_fail(call->device, &bad_flags, "it has no such flags");
    return create(call, &call->family->running->streams);
}

cudaError_t vgpu_destroy_device_stream(const vgpu_kernel_call *call) {
    return destroy(call, &call->family->running->streams);
}

cudaError_t vgpu_create_device_event(const vgpu_kernel_call *call) {
    static const vgpu_failure timed = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                       "Pass cudaEventDisableTiming."};
    if (vgpu_argument(call, 1) != cudaEventDisableTiming)
        return vgpu_fail(call->device, &timed, "an event that a kernel makes cannot be timed");
    return create(call, &call->family->running->events);
}

cudaError_t vgpu_destroy_device_event(const vgpu_kernel_call *call) {
    return destroy(call, &call->family->running->events);
}

// Each block has a default stream of its own, and so has each thread.
static cudaError_t find_stream(const vgpu_kernel_call *call, uint64_t handle, point **stream) {
    static const vgpu_failure no_events = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Events work with the default stream and with those from cudaStreamCreateWithFlags."};
    vgpu_map *streams = &call->family->running->streams;
    if (handle == STREAM_TAIL_LAUNCH || handle == STREAM_FIRE_AND_FORGET) {
        vgpu_fail(call->device, &no_events,
                  "cudaStreamTailLaunch and cudaStreamFireAndForget take no events");
        return no_events.code;
    }
    if (handle > STREAM_PER_THREAD)
        return find(call, streams, handle, stream);
    const bool is_per_thread = handle == STREAM_PER_THREAD || (!handle && call->streams_per_thread);
    const uint64_t key =
        is_per_thread ? vgpu_thread_key(call) : 1ULL << 62 | call->warp->block->index;
    if (!(*stream = vgpu_map_get(streams, key)))
        vgpu_map_put(streams, key, *stream = NEW(point, NULL));
    return cudaSuccess;
}

cudaError_t vgpu_record_device_event(const vgpu_kernel_call *call) {
    point *event, *stream;
    TRY(find(call, &call->family->running->events, vgpu_argument(call, 0), &event));
    TRY(find_stream(call, vgpu_argument(call, 1), &stream));
    *event = *stream;
    return cudaSuccess;
}

cudaError_t vgpu_follow_device_event(const vgpu_kernel_call *call) {
    point *event, *stream;
    TRY(find(call, &call->family->running->events, vgpu_argument(call, 1), &event));
    TRY(find_stream(call, vgpu_argument(call, 0), &stream));
    vgpu_member *wait = vgpu_new_child(call->family, 0);
    vgpu_follow_sibling(wait, stream->last);
    vgpu_follow_sibling(wait, event->last);
    stream->last = wait;
    vgpu_add_child(call->family, wait);
    return cudaSuccess;
}

cudaError_t vgpu_append_child(const vgpu_kernel_call *call, uint64_t handle, size_t argument_bytes,
                              vgpu_member **child) {
    point *stream = NULL;
    if (handle != STREAM_TAIL_LAUNCH && handle != STREAM_FIRE_AND_FORGET)
        TRY(find_stream(call, handle, &stream));
    *child = vgpu_new_child(call->family, argument_bytes);
    if (handle == STREAM_TAIL_LAUNCH)
        vgpu_make_tail(*child);
    if (stream) {
        vgpu_follow_sibling(*child, stream->last);
        stream->last = *child;
    }
    return cudaSuccess;
}
