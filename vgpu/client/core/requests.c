#include "client/core/requests.h"

#include "client/core/attendant.h"
#include "client/core/registry.h"
#include "client/report/source.h"

cudaError_t vgpu_request_memory(vgpu_command command, vgpu_memory_kind kind, size_t size,
                                void **pointer) {
    REQUIRE(pointer != NULL);
    command.memory.kind = kind;
    command.memory.size = size;
    command.memory.name = vgpu_number_text(vgpu_allocated_name(vgpu_call_place()));
    vgpu_reply reply = vgpu_ask(&command, NULL);
    *pointer = (void *)reply.values[0];
    return reply.status;
}

cudaError_t vgpu_request_free(vgpu_command command, vgpu_memory_kind kind, const void *pointer) {
    command.memory.kind = kind;
    command.memory.address = (uintptr_t)pointer;
    command.symbol = vgpu_if_symbol((uintptr_t)pointer);
    return vgpu_ask(&command, NULL).status;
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
    return ask_about_handle(COMMAND_DESTROY_HANDLE, kind, handle).status;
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
