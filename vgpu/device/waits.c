#include "device/waits.h"

#include <string.h>

#include "device/client.h"
#include "device/commands.h"
#include "device/events.h"
#include "device/peers.h"
#include "protocol/rates.h"

// What a wait is for: all of the `gpus` if both pointers are NULL.
typedef struct {
    vgpu_gpu_set gpus;
    vgpu_stream *stream;
    vgpu_point *point;
    bool is_for_timer;
} target;

void vgpu_host_reaches(vgpu_device *device, const vgpu_clock *clock) {
    vgpu_clock_join(&device->queue.host, clock);
    if (device->queue.pending_count == 0)
        vgpu_note_common_wait(device->checks, &device->queue.host);
    vgpu_land_awaited(device);
    vgpu_release_awaited_claims(device);
}

void vgpu_run_for_idle_host(vgpu_device *device) {
    device->queue.host_is_idle = true;
    vgpu_run_work(device, RUN_ALL);
    device->queue.host_is_idle = false;
}

cudaError_t vgpu_do_host_idle(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    (void)command;
    vgpu_run_for_idle_host(device);
    return cudaSuccess;
}

// Whether new work in `stream` would have to follow this work.
static bool must_follow(const vgpu_stream *stream, const vgpu_work *work) {
    const vgpu_stream *earlier = work->stream;
    if (earlier == stream)
        return true;
    return earlier->ordinal == stream->ordinal && vgpu_is_blocking(earlier) &&
           vgpu_is_blocking(stream) &&
           (vgpu_is_default_stream(stream) || vgpu_is_default_stream(earlier));
}

static bool covers(target waited, const vgpu_work *work) {
    if (waited.stream)
        return must_follow(waited.stream, work);
    return waited.point ? waited.point->pending == work
                        : vgpu_only_gpu(work->stream->ordinal) & waited.gpus;
}

static bool has_pending_work(const vgpu_queue *queue, target waited) {
    const vgpu_work *work;
    TAILQ_FOREACH_REVERSE (work, &queue->pending, vgpu_work_list, link)
        if (covers(waited, work))
            return true;
    return false;
}

bool vgpu_is_stream_free(const vgpu_device *device, const vgpu_stream *stream) {
    return !has_pending_work(&device->queue, (target){.stream = (vgpu_stream *)stream});
}

static vgpu_clock clock_of_stream(const vgpu_gpu_queue *gpu, const vgpu_stream *stream) {
    if (vgpu_is_default_stream(stream))
        return gpu->blocking_streams;
    vgpu_clock clock = stream->end.clock;
    if (vgpu_is_blocking(stream))
        vgpu_clock_join(&clock, &gpu->default_stream.end.clock);
    return clock;
}

// Of the target's finished work.
static vgpu_clock clock_of(const vgpu_queue *queue, target waited) {
    if (waited.stream)
        return clock_of_stream(&queue->gpus[waited.stream->ordinal], waited.stream);
    if (waited.point)
        return waited.point->clock;
    vgpu_clock clock = {0};
    for (uint32_t ordinal = 0; ordinal < VGPU_MOST_GPUS; ordinal++)
        if (waited.gpus & vgpu_only_gpu(ordinal))
            vgpu_clock_join(&clock, &queue->gpus[ordinal].all_streams);
    return clock;
}

// Followers come later in the list, so one pass backwards also finds what the target depends on.
static void mark_awaited(vgpu_queue *queue, target waited) {
    vgpu_work *work;
    TAILQ_FOREACH_REVERSE (work, &queue->pending, vgpu_work_list, link) {
        work->awaited = covers(waited, work);
        for (uint32_t i = 0; i < work->follower_count && !work->awaited; i++)
            work->awaited = work->followers[i]->awaited;
        queue->awaited_count += work->awaited;
    }
}

static void unmark_awaited(vgpu_queue *queue) {
    vgpu_work *work;
    TAILQ_FOREACH (work, &queue->pending, link)
        work->awaited = false;
    queue->awaited_count = 0;
}

static cudaError_t reach(vgpu_device *device, target waited) {
    static const vgpu_failure in_graph = {
        cudaErrorStreamCaptureUnsupported, SEVERITY_ERROR,
        "Captured work does not run until its graph is launched. Have the result put in device "
        "memory, as with CUBLAS_POINTER_MODE_DEVICE."};
    vgpu_queue *queue = &device->queue;
    if (queue->node_stream)
        return vgpu_fail(device, &in_graph,
                         "it waits for its result, in a stream that is being captured");
    if (has_pending_work(queue, waited)) {
        mark_awaited(queue, waited);
        vgpu_run_work(device, RUN_AWAITED);
        // A kernel may be polling for what another stream's host function will do.
        if (queue->awaited_count > 0 && queue->host_function_count > 0 && !queue->host_function)
            vgpu_run_for_idle_host(device);
        bool finished = queue->awaited_count == 0;
        if (!finished)
            unmark_awaited(queue);
        if (device->stopped)
            return cudaErrorCudartUnloading;
        if (!finished)
            return VGPU_PENDING;
    }
    vgpu_clock clock = clock_of(queue, waited);
    if (waited.is_for_timer)
        memset(clock.chosen, 0, sizeof clock.chosen);
    if (clock.microseconds > queue->host.microseconds)
        clock.microseconds += VGPU_RATES.host_wait;
    vgpu_host_reaches(device, &clock);
    vgpu_flush_device_output(device->gpu);
    if (waited.point)
        waited.point->asked = false;
    return cudaSuccess;
}

static cudaError_t wait_for(vgpu_device *device, target waited) {
    TRY(reach(device, waited));
    device->pools.waits++;
    device->fault_surfaced = device->fault != cudaSuccess;
    return device->fault;
}

cudaError_t vgpu_wait_for_gpus(vgpu_device *device, vgpu_gpu_set gpus) {
    return wait_for(device, (target){.gpus = gpus});
}

cudaError_t vgpu_wait_for_device(vgpu_device *device) {
    return vgpu_wait_for_gpus(device, vgpu_only_gpu(vgpu_ordinal(device)));
}

cudaError_t vgpu_wait_for_stream(vgpu_device *device, vgpu_stream *stream) {
    return wait_for(device, (target){.stream = stream, .point = &stream->end});
}

static bool host_has_waited(const vgpu_queue *queue, target waited) {
    vgpu_clock clock = clock_of(queue, waited);
    for (int i = 0; i < VGPU_TIMELINES; i++)
        if (clock.seen[i] > queue->host.seen[i])
            return false;
    return true;
}

// An event that is recorded behind no work at all is reached at once.
static cudaError_t query(vgpu_device *device, target waited) {
    if (waited.point->asked ||
        (!has_pending_work(&device->queue, waited) && host_has_waited(&device->queue, waited)))
        return wait_for(device, waited);
    waited.point->asked = true;
    return cudaErrorNotReady;
}

cudaError_t vgpu_query_point(vgpu_device *device, vgpu_point *point) {
    return query(device, (target){.point = point});
}

cudaError_t vgpu_do_wait(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    target waited = {.is_for_timer = command->wait.is_for_timer};
    waited.gpus = waited.is_for_timer ? VGPU_ALL_GPUS : vgpu_only_gpu(vgpu_ordinal(device));
    if (command->wait.target == WAIT_STREAM) {
        TRY(vgpu_find_stream(device, command, &waited.stream));
        waited.point = &waited.stream->end;
    } else if (command->wait.target == WAIT_EVENT) {
        vgpu_stream_event *event;
        TRY(vgpu_find_event(device, command->wait.event, &event));
        waited.point = &event->point;
    }
    if (command->wait.is_query && waited.point)
        return query(device, waited);
    return waited.is_for_timer ? reach(device, waited) : wait_for(device, waited);
}
