// A device's life, and the way from a command to its reply.
#include "batch/batches.h"
#include "check/checks.h"
#include "device/blas/cblas.h"
#include "device/client.h"
#include "device/commands.h"
#include "device/endings.h"
#include "device/launches.h"
#include "device/nested/calls.h"
#include "device/peers.h"

static const struct {
    vgpu_command_handler *run;
    bool after_stop; // it needs no working device
} COMMANDS[COMMAND_KINDS] = {
    [COMMAND_HELLO] = {vgpu_do_hello},
    [COMMAND_TEXT] = {vgpu_do_text, .after_stop = true},
    [COMMAND_FINDING] = {vgpu_do_finding},
    [COMMAND_ENDING] = {vgpu_do_ending, .after_stop = true},
    [COMMAND_CLOSE] = {vgpu_do_close, .after_stop = true},
    [COMMAND_GET_LIMIT] = {vgpu_do_get_limit},
    [COMMAND_SET_LIMIT] = {vgpu_do_set_limit},
    [COMMAND_RESET] = {vgpu_do_reset},
    [COMMAND_PEER_ACCESS] = {vgpu_do_peer_access},
    [COMMAND_ALLOCATE] = {vgpu_do_allocate},
    [COMMAND_FREE] = {vgpu_do_free},
    [COMMAND_DESCRIBE] = {vgpu_do_describe},
    [COMMAND_FIND_ALLOCATION] = {vgpu_do_find_allocation},
    [COMMAND_MAP] = {vgpu_do_map},
    [COMMAND_POOL] = {vgpu_do_pool},
    [COMMAND_MEMORY_INFO] = {vgpu_do_memory_info},
    [COMMAND_COPY] = {vgpu_do_copy},
    [COMMAND_FILL] = {vgpu_do_fill},
    [COMMAND_STAGED_BYTES] = {vgpu_do_staged_bytes},
    [COMMAND_HOST_ACCESS] = {vgpu_do_host_access, .after_stop = true},
    [COMMAND_HOST_ACCESSED] = {vgpu_do_host_accessed},
    [COMMAND_CREATE_TEXTURE] = {vgpu_do_create_texture},
    [COMMAND_DESTROY_TEXTURE] = {vgpu_do_destroy_texture},
    [COMMAND_LOAD_MODULE] = {vgpu_do_load_module},
    [COMMAND_FIND_VARIABLE] = {vgpu_do_find_variable},
    [COMMAND_LOCATE_VARIABLE] = {vgpu_do_locate_variable},
    [COMMAND_FIND_KERNEL] = {vgpu_do_find_kernel},
    [COMMAND_GET_ATTRIBUTES] = {vgpu_do_get_attributes},
    [COMMAND_PARAMETER_OFFSETS] = {vgpu_do_parameter_offsets},
    [COMMAND_SET_ATTRIBUTE] = {vgpu_do_set_attribute},
    [COMMAND_OCCUPANCY] = {vgpu_do_occupancy},
    [COMMAND_SHARED_AVAILABLE] = {vgpu_do_shared_available},
    [COMMAND_CLUSTER_OCCUPANCY] = {vgpu_do_cluster_occupancy},
    [COMMAND_LAUNCH] = {vgpu_do_launch},
    [COMMAND_CREATE_HANDLE] = {vgpu_do_create_handle},
    [COMMAND_DESTROY_HANDLE] = {vgpu_do_destroy_handle},
    [COMMAND_DESCRIBE_HANDLE] = {vgpu_do_describe_handle},
    [COMMAND_SET_STREAM_HINTS] = {vgpu_do_set_stream_hints},
    [COMMAND_RECORD_EVENT] = {vgpu_do_record_event},
    [COMMAND_FOLLOW_EVENT] = {vgpu_do_follow_event},
    [COMMAND_ELAPSED_TIME] = {vgpu_do_elapsed_time},
    [COMMAND_WAIT] = {vgpu_do_wait},
    [COMMAND_HOST_FUNCTION] = {vgpu_do_host_function},
    [COMMAND_HOST_FUNCTION_DONE] = {vgpu_do_host_function_done},
    [COMMAND_HOST_IDLE] = {vgpu_do_host_idle},
    [COMMAND_LAUNCH_GRAPH] = {vgpu_do_launch_graph},
    [COMMAND_RETIRE_GRAPH] = {vgpu_do_retire_graph},
    [COMMAND_CHECK_NODE] = {vgpu_do_check_node},
    [COMMAND_CREATE_CONDITION] = {vgpu_do_create_condition},
    [COMMAND_CONDITIONAL] = {vgpu_do_conditional},
    [COMMAND_RESERVE] = {vgpu_do_reserve},
    [COMMAND_DUE_COPY] = {vgpu_do_due_copy},
    [COMMAND_BLAS] = {vgpu_do_blas},
    [COMMAND_FFT] = {vgpu_do_fft},
    [COMMAND_RANDOM] = {vgpu_do_random},
};

vgpu_device *vgpu_create_device(const vgpu_options *options, vgpu_shared_file file,
                                vgpu_port port) {
    vgpu_device *device = vgpu_needed(calloc(1, sizeof *device));
    device->options = *options;
    device->port = port;
    device->gpu_count = 1;
    device->checks = vgpu_create_checks();
    vgpu_on_finding(device->checks, vgpu_announce_finding, device);
    vgpu_hooks hooks = {.context = device,
                        .host_region_near = vgpu_host_region_near,
                        .allocate_managed = vgpu_allocate_managed_variable,
                        .before_host_access = vgpu_before_kernel_host_access,
                        .is_host_memory_current = vgpu_has_no_arrivals,
                        .print = vgpu_send_output,
                        .device_runtime = vgpu_serve_kernel_call,
                        .carry_on = vgpu_launch_may_carry_on};
    device->gpu = vgpu_create_gpu((vgpu_limits){0}, hooks, device->checks);
    device->gpu->batches = vgpu_create_batches(
        (vgpu_batch_options){.threads = options->threads ?: 1, .sharers = options->sharers});
    if (options->has_junk)
        device->gpu->global_junk = device->gpu->shared_junk = options->junk;
    vgpu_open_lineage(device);
    if (options->watch)
        device->gpu->watch = vgpu_create_watch(options->watch);
    vgpu_open_host_memory(&device->host_memory, file);
    vgpu_open_queue(&device->queue);
    return device;
}

void vgpu_destroy_device(vgpu_device *device) {
    vgpu_abandon_work(device);
    vgpu_drop_staged_copy(device);
    vgpu_close_handles(device, VGPU_ALL_GPUS);
    for (uint32_t ordinal = 0; ordinal < VGPU_MOST_GPUS; ordinal++)
        vgpu_map_clear(&device->code.texts_for_kernels[ordinal]);
    vgpu_close_graphs(&device->graphs);
    vgpu_close_queue(&device->queue);
    vgpu_drop_claims(device);
    vgpu_drop_arrivals(device);
    vgpu_map_clear(&device->allocations.by_region);
    vgpu_close_host_memory(device);
    vgpu_close_lineage(device);
    vgpu_watch *watch = device->gpu->watch;
    vgpu_batches *batches = device->gpu->batches;
    vgpu_destroy_gpu(device->gpu);
    vgpu_destroy_batches(batches);
    vgpu_destroy_watch(watch);
    vgpu_destroy_checks(device->checks);
    vgpu_unload_cblas(device);
    vgpu_arena_free(&device->arena);
    free(device->sources);
    free(device);
}

cudaError_t vgpu_dispatch(vgpu_device *device, const vgpu_command *command, const void *payload) {
    WELL_FORMED(command->kind < COMMAND_KINDS && command->payload_size <= VGPU_LARGEST_PAYLOAD);
    WELL_FORMED(device->greeted == (command->kind != COMMAND_HELLO));
    if (device->stopped && !COMMANDS[command->kind].after_stop)
        return cudaErrorCudartUnloading;
    WELL_FORMED(command->ordinal < device->gpu_count);
    vgpu_select_gpu(device, command->ordinal);
    device->call =
        (vgpu_api_call){vgpu_text(device, command->call) ?: "A call",
                        vgpu_host_place_of(device, command->at), .symbol = command->symbol};
    return COMMANDS[command->kind].run(device, command, payload);
}

void vgpu_execute(vgpu_device *device, const vgpu_command *command, const void *payload) {
    device->reply = (vgpu_reply){0};
    device->reply_payload_size = 0;
    cudaError_t status = vgpu_dispatch(device, command, payload);
    vgpu_update_guards(device);

    vgpu_notice notice = {NOTICE_REPLY, device->reply_payload_size, .reply = device->reply};
    notice.reply.status = status;
    notice.reply.fault = device->fault_surfaced ? device->fault : cudaSuccess;
    notice.reply.guarding = device->guards.claim_count > 0;
    vgpu_describe_queue(device, &notice.reply);
    device->port.send(device->port.context, &notice, device->reply_payload);
}

size_t vgpu_count_findings(const vgpu_device *device) {
    return device->finding_count;
}
