#include "device/events.h"

#include <math.h>

#include "base/seconds.h"
#include "device/client.h"
#include "device/commands.h"
#include "device/waits.h"
#include "protocol/rates.h"

// Work that does nothing but hold a place in a stream.
typedef struct {
    vgpu_work work;
    vgpu_stream_event *event; // NULL if none stands for it any more
} mark;

static void pass_mark(vgpu_device *device, vgpu_work *work) {
    vgpu_stream_event *event = ((mark *)work)->event;
    (void)device;
    if (event) {
        work->clock.microseconds += event->timed ? VGPU_RATES.event : 0;
        event->point.pending = NULL;
        event->point.clock = work->clock;
    }
}

static const vgpu_work_kind MARK = {.clean_up = pass_mark, .is_mark = true};

static void leave_mark(vgpu_stream_event *event) {
    if (event->point.pending)
        ((mark *)event->point.pending)->event = NULL;
}

void vgpu_destroy_event(vgpu_stream_event *event) {
    leave_mark(event);
    free(event);
}

cudaError_t vgpu_find_event(vgpu_device *device, uint64_t handle, vgpu_stream_event **event) {
    *event = vgpu_find_handle(device, HANDLE_EVENT, handle);
    return *event ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

// A mark with nothing to wait for is passed at once, so that no query finds it pending.
static void pass_if_ready(vgpu_device *device, mark *added) {
    if (added->work.unfinished == 0)
        vgpu_retire_work(device, &added->work);
}

cudaError_t vgpu_do_record_event(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure foreign = {
        cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
        "An event belongs to the device that was current when it was created, and is recorded only "
        "in that device's streams. Any device's stream may wait for it."};
    vgpu_stream_event *event;
    vgpu_stream *stream;
    TRY(vgpu_find_event(device, command->events.event, &event));
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    if (event->ordinal != stream->ordinal)
        return vgpu_fail(device, &foreign,
                         "the event is device %u's, and the stream is device %u's", event->ordinal,
                         stream->ordinal);
    mark *added = NEW(mark, {&MARK, .only_for_host = true}, event);
    leave_mark(event);
    event->point = (vgpu_point){.pending = &added->work};
    event->recorded = true;
    event->host = (vgpu_host_time){device->queue.pending_count == 0,
                                   device->queue.schedule.job_count, vgpu_seconds(CLOCK_MONOTONIC)};
    vgpu_enqueue(device, stream, &added->work, NULL);
    pass_if_ready(device, added);
    return cudaSuccess;
}

cudaError_t vgpu_do_follow_event(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    vgpu_stream_event *event;
    vgpu_stream *stream;
    TRY(vgpu_find_event(device, command->events.event, &event));
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    mark *added = NEW(mark, {&MARK, .only_for_host = true}, NULL);
    vgpu_enqueue(device, stream, &added->work, &event->point);
    pass_if_ready(device, added);
    return cudaSuccess;
}

// The first mark makes a default stream's end follow its blocking streams.
void vgpu_order_streams(vgpu_device *device, vgpu_stream *earlier, vgpu_stream *later) {
    mark *first = NEW(mark, {&MARK, .only_for_host = true}, NULL);
    vgpu_enqueue(device, earlier, &first->work, NULL);
    pass_if_ready(device, first);
    mark *second = NEW(mark, {&MARK, .only_for_host = true}, NULL);
    vgpu_enqueue(device, later, &second->work, &earlier->end);
    pass_if_ready(device, second);
}

// The estimate leaves out the host's own work. But events with nothing else between them are there
// to time just that, as they would on a card.
static double nanoseconds_between(const vgpu_stream_event *start, const vgpu_stream_event *stop) {
    if (start->host.was_idle && stop->host.was_idle && start->host.jobs == stop->host.jobs)
        return 1e9 * (stop->host.seconds - start->host.seconds);
    return 1e3 * (stop->point.clock.microseconds - start->point.clock.microseconds);
}

cudaError_t vgpu_do_elapsed_time(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure no_time = {
        cudaErrorInvalidResourceHandle, SEVERITY_WARNING,
        "Create both events without cudaEventDisableTiming, and pass each to cudaEventRecord."};
    static const vgpu_failure too_early = {
        cudaErrorNotReady, SEVERITY_ERROR,
        "cudaEventRecord only queues the event, and the time is left unset. Call "
        "cudaEventSynchronize on the later event first."};
    static const vgpu_failure two_clocks = {
        cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
        "Each device has its own clock, and the time is left unset. Use two events of one device."};
    vgpu_stream_event *start, *stop;
    TRY(vgpu_find_event(device, command->events.since, &start));
    TRY(vgpu_find_event(device, command->events.event, &stop));
    if (!start->timed || !start->recorded || !stop->timed || !stop->recorded)
        return vgpu_fail(device, &no_time, "one of the events holds no time");
    if (start->ordinal != stop->ordinal)
        return vgpu_fail(device, &two_clocks, "the events are those of devices %u and %u",
                         start->ordinal, stop->ordinal);
    cudaError_t status = vgpu_query_point(device, &stop->point);
    if (status == cudaSuccess)
        status = vgpu_query_point(device, &start->point);
    if (status == cudaErrorNotReady || status == VGPU_PENDING)
        return vgpu_fail(device, &too_early, "the host has not waited for both events");
    device->reply.values[0] = llround(nanoseconds_between(start, stop));
    return status;
}
