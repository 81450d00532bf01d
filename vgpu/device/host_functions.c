// Host functions and stream callbacks, which the client runs when it is told to.
//
// A host may learn by its own means, such as a mutex, that one has run, and then rightly use what
// came before it. So once a function starts, the host counts as having waited for all that. It
// therefore starts no sooner than it must: when the host waits, in a call or by those own means.
#include "device/commands.h"
#include "device/waits.h"

typedef struct {
    vgpu_work work;
    vgpu_host_function call;
    uint64_t stream_handle;
} function_work;

static vgpu_turn start_function(vgpu_device *device, vgpu_work *work) {
    const function_work *function = (function_work *)work;
    vgpu_queue *queue = &device->queue;
    if (queue->host_function || !(work->awaited || queue->host_is_idle))
        return WORK_BLOCKED;
    if (device->fault && !function->call.takes_status)
        return WORK_FINISHED;
    queue->host_function = work;
    vgpu_host_reaches(device, &work->clock);
    vgpu_flush_device_output(device->gpu);
    vgpu_update_guards(device);
    vgpu_notice notice = {NOTICE_FUNCTION,
                          .function = {function->call, function->stream_handle, device->fault}};
    device->port.send(device->port.context, &notice, NULL);
    return WORK_BLOCKED;
}

static void forget_function(vgpu_device *device, vgpu_work *work) {
    device->queue.host_function_count--;
    if (device->queue.host_function == work)
        device->queue.host_function = NULL;
}

static const vgpu_work_kind FUNCTION = {start_function, forget_function, .runs_after_fault = true};

cudaError_t vgpu_do_host_function(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    vgpu_stream *stream;
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    function_work *function =
        NEW(function_work, {.kind = &FUNCTION}, command->function, command->stream);
    device->queue.host_function_count++;
    vgpu_enqueue(device, stream, &function->work, NULL);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}

cudaError_t vgpu_do_host_function_done(vgpu_device *device, const vgpu_command *command,
                                       NO_PAYLOAD) {
    (void)command;
    WELL_FORMED(device->queue.host_function != NULL);
    vgpu_retire_work(device, device->queue.host_function);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}
