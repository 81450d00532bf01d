#include "device/client.h"
#include "device/commands.h"
#include "device/events.h"
#include "device/peers.h"

typedef struct {
    vgpu_handle_kind kind;
    vgpu_place created_at;
    void *object;
    uint64_t handle;
    uint32_t ordinal;
} record;

static const struct {
    const char *noun;
    const char *leak_cure; // NULL if one that is left at exit goes unreported
} KINDS[HANDLE_KINDS] = {
    [HANDLE_STREAM] = {"stream", "Call cudaStreamDestroy for each stream when its work is done."},
    [HANDLE_EVENT] = {"event", NULL},
    [HANDLE_BLAS] = {"cuBLAS handle", "Call cublasDestroy when the handle is no longer needed."},
    [HANDLE_GENERATOR] = {"cuRAND generator",
                          "Call curandDestroyGenerator when the generator is no longer needed."},
};

// Far from the small numbers and the addresses that an uninitialised variable tends to hold.
#define FIRST_HANDLE ((uint64_t)0x77620000 << 32)

static const vgpu_failure dead_handle = {
    cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
    "Create it before its first use, and destroy it once, after its last. With an array of them, "
    "check the index."};
static const vgpu_failure nothing_to_destroy = {
    cudaErrorInvalidResourceHandle, SEVERITY_WARNING,
    "Destroy only what was created, and do so before cudaDeviceReset."};

cudaError_t vgpu_do_create_handle(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    WELL_FORMED(command->handle.kind < HANDLE_KINDS);
    record *opened =
        NEW(record, command->handle.kind, device->call.place,
            .handle = FIRST_HANDLE + device->handles.issued++, .ordinal = vgpu_ordinal(device));
    if (opened->kind == HANDLE_STREAM)
        opened->object = vgpu_make_stream(device, command->handle.flags, command->handle.priority);
    else if (opened->kind == HANDLE_EVENT)
        opened->object =
            NEW(vgpu_stream_event, .timed = !(command->handle.flags & cudaEventDisableTiming),
                .ordinal = opened->ordinal);
    else if (opened->kind == HANDLE_GENERATOR)
        opened->object = NEW(vgpu_generator, .state = NULL);
    else
        opened->object = device; // the client keeps a cuBLAS handle's settings
    device->reply.values[0] = opened->handle;
    vgpu_map_put(&device->handles.open, opened->handle, opened);
    return cudaSuccess;
}

static record *find(vgpu_device *device, vgpu_handle_kind kind, uint64_t handle,
                    const vgpu_failure *failure) {
    record *found = vgpu_map_get(&device->handles.open, handle);
    if (found && found->kind == kind)
        return found;
    bool destroyed = !found && handle - FIRST_HANDLE < device->handles.issued;
    vgpu_fail(device, failure, "the %s %s", KINDS[kind].noun,
              destroyed ? "has been destroyed" : "was never created");
    return NULL;
}

void *vgpu_find_handle(vgpu_device *device, vgpu_handle_kind kind, uint64_t handle) {
    record *found = find(device, kind, handle, &dead_handle);
    return found ? found->object : NULL;
}

cudaError_t vgpu_do_describe_handle(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    WELL_FORMED(command->handle.kind < HANDLE_KINDS);
    if (command->handle.kind == HANDLE_EVENT) {
        vgpu_stream_event *event;
        TRY(vgpu_find_event(device, command->handle.value, &event));
        device->reply.values[0] = event->recorded;
        device->reply.values[1] = event->ordinal;
        return cudaSuccess;
    }
    if (command->handle.kind != HANDLE_STREAM)
        return vgpu_find_handle(device, command->handle.kind, command->handle.value)
                   ? cudaSuccess
                   : cudaErrorInvalidResourceHandle;
    vgpu_stream *stream;
    TRY(vgpu_find_stream(device, command, &stream));
    device->reply.values[0] = stream->flags;
    device->reply.values[1] = stream->priority;
    device->reply.values[2] = stream->number;
    device->reply.values[3] = stream->ordinal;
    device->reply_payload = &stream->hints;
    device->reply_payload_size = sizeof stream->hints;
    return cudaSuccess;
}

cudaError_t vgpu_do_set_stream_hints(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    vgpu_stream *stream;
    TRY(vgpu_find_stream(device, command, &stream));
    stream->hints = command->stream_hints.hints;
    stream->priority = command->stream_hints.priority;
    return cudaSuccess;
}

static void destroy_generator(vgpu_generator *generator) {
    vgpu_close_generator(generator);
    free(generator);
}

static void destroy_object(const record *closed) {
    if (closed->kind == HANDLE_STREAM)
        vgpu_destroy_stream(closed->object);
    else if (closed->kind == HANDLE_EVENT)
        vgpu_destroy_event(closed->object);
    else if (closed->kind == HANDLE_GENERATOR)
        destroy_generator(closed->object);
}

cudaError_t vgpu_do_destroy_handle(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    WELL_FORMED(command->handle.kind < HANDLE_KINDS);
    uint64_t handle = command->handle.value;
    bool harmless = !handle || handle - FIRST_HANDLE < device->handles.issued_before_reset;
    record *found =
        find(device, command->handle.kind, handle, harmless ? &nothing_to_destroy : &dead_handle);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    vgpu_map_remove(&device->handles.open, handle);
    destroy_object(found);
    free(found);
    return cudaSuccess;
}

typedef struct {
    vgpu_gpu_set closed;
    vgpu_map kept;
} closing;

static void close_or_keep(void *open, void *context) {
    const record *each = open;
    closing *all = context;
    if (all->closed & vgpu_only_gpu(each->ordinal))
        destroy_object(each);
    else
        vgpu_map_put(&all->kept, each->handle, vgpu_clone(each, sizeof *each));
}

void vgpu_close_handles(vgpu_device *device, vgpu_gpu_set gpus) {
    closing all = {.closed = gpus};
    vgpu_map_each(&device->handles.open, close_or_keep, &all);
    vgpu_map_clear(&device->handles.open);
    device->handles.open = all.kept;
    device->handles.issued_before_reset = device->handles.issued;
}

static void report_leak(void *open, void *device) {
    const record *left = open;
    vgpu_finding_key key = {.kind = FINDING_LEAK,
                            .severity = SEVERITY_WARNING,
                            .cause = KINDS[left->kind].leak_cure,
                            .places = {left->created_at}};
    if (key.cause)
        vgpu_add_host_finding(device, &key, "The %s created here was never destroyed.",
                              KINDS[left->kind].noun);
}

void vgpu_report_leaked_handles(vgpu_device *device) {
    vgpu_map_each(&device->handles.open, report_leak, device);
}
