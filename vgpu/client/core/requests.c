#include "client/core/requests.h"

#include <cuda_runtime_api.h>

#include "client/core/attendant.h"
#include "client/core/contexts.h"
#include "client/core/registry.h"
#include "client/report/source.h"

// How a context's end gets rid of each kind of memory and handle.
#define RELEASER(name, call)                                                                       \
    static cudaError_t name(uint64_t thing) {                                                      \
        return call((void *)thing);                                                                \
    }
RELEASER(free_device_memory, cudaFree)
RELEASER(free_pinned_memory, cudaFreeHost)
RELEASER(unregister_memory, cudaHostUnregister)
RELEASER(destroy_stream, cudaStreamDestroy)
RELEASER(destroy_event, cudaEventDestroy)

static cudaError_t free_array_memory(uint64_t address) {
    return vgpu_request_free(vgpu_new_command(COMMAND_FREE), MEMORY_ARRAY, (void *)address);
}

// Memory from a pool or from cuMemCreate is the device's, and no context's.
static vgpu_releaser *const MEMORY_RELEASERS[MEMORY_KINDS] = {[MEMORY_DEVICE] = free_device_memory,
                                                              [MEMORY_MANAGED] = free_device_memory,
                                                              [MEMORY_PINNED] = free_pinned_memory,
                                                              [MEMORY_REGISTERED] =
                                                                  unregister_memory,
                                                              [MEMORY_ARRAY] = free_array_memory};
static vgpu_releaser *const HANDLE_RELEASERS[HANDLE_KINDS] = {
    [HANDLE_STREAM] = destroy_stream, [HANDLE_EVENT] = destroy_event};

cudaError_t vgpu_request_memory(vgpu_command command, vgpu_memory_kind kind, size_t size,
                                void **pointer) {
    REQUIRE(pointer != NULL);
    command.memory.kind = kind;
    command.memory.size = size;
    command.memory.name = vgpu_number_text(vgpu_allocated_name(vgpu_call_place()));
    vgpu_reply reply = vgpu_ask(&command, NULL);
    *pointer = (void *)reply.values[0];
    if (reply.status == cudaSuccess && MEMORY_RELEASERS[kind] && !command.memory.in_stream)
        vgpu_own(reply.values[0], MEMORY_RELEASERS[kind]);
    return reply.status;
}

cudaError_t vgpu_request_free(vgpu_command command, vgpu_memory_kind kind, const void *pointer) {
    command.memory.kind = kind;
    command.memory.address = (uintptr_t)pointer;
    command.symbol = vgpu_if_symbol((uintptr_t)pointer);
    TRY(vgpu_ask(&command, NULL).status);
    vgpu_disown((uintptr_t)pointer);
    return cudaSuccess;
}

vgpu_reply vgpu_request_description(const void *pointer, vgpu_expectation expected) {
    vgpu_command command = vgpu_new_command(COMMAND_DESCRIBE);
    command.memory.address = (uintptr_t)pointer;
    command.memory.expectation = expected;
    command.symbol = vgpu_if_symbol((uintptr_t)pointer);
    return vgpu_ask(&command, NULL);
}

cudaError_t vgpu_request_handle(vgpu_handle_kind kind, unsigned flags, int priority, void *handle) {
    vgpu_command command = vgpu_new_command(COMMAND_CREATE_HANDLE);
    command.handle.kind = kind;
    command.handle.flags = flags;
    command.handle.priority = priority;
    vgpu_reply reply = vgpu_ask(&command, NULL);
    memcpy(handle, &reply.values[0], sizeof(void *));
    if (HANDLE_RELEASERS[kind])
        vgpu_own(reply.values[0], HANDLE_RELEASERS[kind]);
    return reply.status;
}

static vgpu_reply ask_about_handle(vgpu_command_kind what, vgpu_handle_kind kind,
                                   const void *handle) {
    vgpu_command command = vgpu_new_command(what);
    command.handle.kind = kind;
    command.handle.value = command.stream = (uintptr_t)handle;
    return vgpu_ask(&command, NULL);
}

cudaError_t vgpu_request_destruction(vgpu_handle_kind kind, const void *handle) {
    TRY(ask_about_handle(COMMAND_DESTROY_HANDLE, kind, handle).status);
    vgpu_disown((uintptr_t)handle);
    return cudaSuccess;
}

vgpu_reply vgpu_request_handle_facts(vgpu_handle_kind kind, const void *handle) {
    return ask_about_handle(COMMAND_DESCRIBE_HANDLE, kind, handle);
}

static vgpu_command wait_command(vgpu_wait_target target, const void *handle) {
    vgpu_command command = vgpu_new_command(COMMAND_WAIT);
    command.wait.target = target;
    command.wait.event = command.stream = (uintptr_t)handle;
    return command;
}

cudaError_t vgpu_request_wait(vgpu_wait_target target, const void *handle) {
    vgpu_command command = wait_command(target, handle);
    return vgpu_ask(&command, NULL).status;
}

// "Not ready" is an answer, and so does not become the last error.
cudaError_t vgpu_request_query(vgpu_wait_target target, const void *handle) {
    vgpu_command command = wait_command(target, handle);
    command.wait.is_query = true;
    cudaError_t status;
    do
        status = vgpu_exchange(&command, NULL).status;
    while (status == VGPU_PENDING && vgpu_await_host_function());
    if (status == VGPU_PENDING || status == cudaErrorNotReady)
        return cudaErrorNotReady;
    return vgpu_note_status(status);
}

// For libwb's timers, which wait for the device but must leave the program's error state alone.
void wb_device_wait(void) {
    CALL();
    if (!vgpu_link.connected || vgpu_in_host_function())
        return;
    vgpu_command command = wait_command(WAIT_DEVICE, NULL);
    command.wait.is_for_timer = true;
    vgpu_ask(&command, NULL);
}
