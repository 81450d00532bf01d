#include "runtime/core/order.h"

#include "exec/launch.h"
#include "runtime/core/guards.h"
#include "runtime/core/in_flight.h"
#include "runtime/report/report.h"

const vgpu_handle_kind vgpu_stream_kind = {
    "stream", "Call cudaStreamDestroy for each stream when its work is done."};

static vgpu_stream default_stream;
static uint32_t streams_made;

// One clock serves all host threads, which can hide a race but never invents one.
static vgpu_clock host;
static vgpu_clock blocking_streams;
static vgpu_clock all_streams;

vgpu_stream vgpu_make_stream(unsigned flags, int priority) {
    return (vgpu_stream){.number = ++streams_made, .flags = flags, .priority = priority};
}

static vgpu_stream *stream_of_this_thread(void) {
    static _Thread_local vgpu_stream own;
    if (own.number == 0)
        own = vgpu_make_stream(cudaStreamDefault, 0);
    return &own;
}

cudaError_t vgpu_find_stream(cudaStream_t handle, vgpu_stream **stream) {
    if (handle == NULL || handle == cudaStreamLegacy)
        *stream = &default_stream;
    else if (handle == cudaStreamPerThread)
        *stream = stream_of_this_thread();
    else
        *stream = vgpu_find_handle(&vgpu_stream_kind, handle);
    return *stream ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

static bool is_blocking(const vgpu_stream *stream) {
    return !(stream->flags & cudaStreamNonBlocking);
}

// The default stream waits for every blocking stream, and they for it.
static void catch_up(vgpu_stream *stream) {
    vgpu_clock_join(&stream->clock, &host);
    if (stream == &default_stream)
        vgpu_clock_join(&stream->clock, &blocking_streams);
    else if (is_blocking(stream))
        vgpu_clock_join(&stream->clock, &default_stream.clock);
}

static void publish(const vgpu_stream *stream) {
    vgpu_clock_join(&all_streams, &stream->clock);
    if (is_blocking(stream))
        vgpu_clock_join(&blocking_streams, &stream->clock);
}

const vgpu_clock *vgpu_mark_stream(vgpu_stream *stream, const vgpu_clock *also) {
    catch_up(stream);
    if (also)
        vgpu_clock_join(&stream->clock, also);
    publish(stream);
    return &stream->clock;
}

void vgpu_begin_work(vgpu_stream *stream, const char *name) {
    vgpu_lower_guards();
    catch_up(stream);
    vgpu_begin_operation(vgpu_the_checks, name, vgpu_call_place(), stream->number, &stream->clock);
}

void vgpu_end_work(vgpu_stream *stream) {
    vgpu_end_operation(vgpu_the_checks);
    publish(stream);
}

// With other streams, the host may rightly use one part of an array while a kernel writes another.
void vgpu_end_kernel(vgpu_stream *stream) {
    vgpu_end_work(stream);
    if (stream == &default_stream)
        vgpu_raise_guards(&host);
    else
        vgpu_forget_guards();
}

void vgpu_count_stream(vgpu_stream *stream) {
    vgpu_report.streams += !stream->counted;
    stream->counted = true;
}

static void host_reaches(const vgpu_clock *clock) {
    vgpu_forget_guards();
    vgpu_clock_join(&host, clock);
    vgpu_land_awaited(&host);
    vgpu_flush_device_output(vgpu_the_gpu);
}

cudaError_t vgpu_wait_for(const vgpu_clock *clock) {
    host_reaches(clock);
    return vgpu_surface_fault();
}

cudaError_t vgpu_wait_for_stream(vgpu_stream *stream) {
    return vgpu_wait_for(vgpu_mark_stream(stream, NULL));
}

cudaError_t vgpu_wait_for_device(void) {
    return vgpu_wait_for(&all_streams);
}

cudaError_t vgpu_wait_to_clean_up(void) {
    vgpu_report_unawaited_copies();
    return vgpu_wait_for_device();
}

// For timers, which wait for the device but must leave the program's error state alone.
void wb_device_wait(void) {
    CALL();
    host_reaches(&all_streams);
}
