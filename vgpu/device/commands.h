// The function for each command; protocol/commands.h says what they take and give.
#ifndef VGPU_DEVICE_COMMANDS_H
#define VGPU_DEVICE_COMMANDS_H

#include "device/state.h"

// Puts its results in device->reply, and returns the status.
typedef cudaError_t vgpu_command_handler(vgpu_device *device, const vgpu_command *command,
                                         const void *payload);

// Few commands have a payload.
#define NO_PAYLOAD __attribute__((unused)) const void *payload

// For what no client of ours sends. It is not the program's mistake, so it is no finding.
#define WELL_FORMED(condition) TRY((condition) ? cudaSuccess : cudaErrorUnknown)

// device.c: passes a command, or a graph's step, to its own function.
vgpu_command_handler vgpu_dispatch;
// client.c
vgpu_command_handler vgpu_do_hello, vgpu_do_text, vgpu_do_finding;
// endings.c
vgpu_command_handler vgpu_do_ending, vgpu_do_close;
// settings.c
vgpu_command_handler vgpu_do_get_limit, vgpu_do_set_limit, vgpu_do_reset;
void vgpu_adopt_profile(vgpu_device *device, const vgpu_profile *profile);
// peers.c
vgpu_command_handler vgpu_do_peer_access;
// allocations.c
vgpu_command_handler vgpu_do_allocate, vgpu_do_free, vgpu_do_describe, vgpu_do_memory_info;
vgpu_command_handler vgpu_do_reserve;
// pools.c
vgpu_command_handler vgpu_do_pool;
// mappings.c
vgpu_command_handler vgpu_do_find_allocation, vgpu_do_map;
// textures.c
vgpu_command_handler vgpu_do_create_texture, vgpu_do_destroy_texture;
// copies.c
vgpu_command_handler vgpu_do_copy, vgpu_do_fill, vgpu_do_staged_bytes, vgpu_do_due_copy;
// host_accesses.c
vgpu_command_handler vgpu_do_host_access, vgpu_do_host_accessed;
// kernels.c
vgpu_command_handler vgpu_do_load_module, vgpu_do_find_variable, vgpu_do_locate_variable,
    vgpu_do_find_kernel, vgpu_do_get_attributes, vgpu_do_parameter_offsets, vgpu_do_set_attribute,
    vgpu_do_occupancy, vgpu_do_shared_available;
// clusters.c
vgpu_command_handler vgpu_do_cluster_occupancy;
// launches.c
vgpu_command_handler vgpu_do_launch;
// handles.c
vgpu_command_handler vgpu_do_create_handle, vgpu_do_destroy_handle, vgpu_do_describe_handle,
    vgpu_do_set_stream_hints;
// events.c
vgpu_command_handler vgpu_do_record_event, vgpu_do_follow_event, vgpu_do_elapsed_time;
// waits.c
vgpu_command_handler vgpu_do_wait, vgpu_do_host_idle;
// host_functions.c
vgpu_command_handler vgpu_do_host_function, vgpu_do_host_function_done;
// graphs/launch.c
vgpu_command_handler vgpu_do_launch_graph, vgpu_do_retire_graph, vgpu_do_check_node;
// graphs/conditionals.c
vgpu_command_handler vgpu_do_create_condition, vgpu_do_conditional;
// blas/call.c
vgpu_command_handler vgpu_do_blas;
// libraries/fft.c and libraries/random.c
vgpu_command_handler vgpu_do_fft, vgpu_do_random;

#endif
