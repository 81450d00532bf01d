// Commands that several entry points send.
#ifndef VGPU_CLIENT_REQUESTS_H
#define VGPU_CLIENT_REQUESTS_H

#include "client/core/connection.h"

// `command` is a new COMMAND_ALLOCATE or COMMAND_FREE, which may already name a stream.
cudaError_t vgpu_request_memory(vgpu_command command, vgpu_memory_kind kind, size_t size,
                                void **pointer);
cudaError_t vgpu_request_free(vgpu_command command, vgpu_memory_kind kind, const void *pointer);

// The reply holds the memory's type and flags.
vgpu_reply vgpu_request_description(const void *pointer, vgpu_expectation expected);

cudaError_t vgpu_request_handle(vgpu_handle_kind kind, unsigned flags, int priority, void *handle);
cudaError_t vgpu_request_destruction(vgpu_handle_kind kind, const void *handle);

// Fails unless the handle is live. For a stream, the reply holds its flags, priority and number.
vgpu_reply vgpu_request_handle_facts(vgpu_handle_kind kind, const void *handle);

// `handle` is the stream or the event.
cudaError_t vgpu_request_wait(vgpu_wait_target target, const void *handle);
cudaError_t vgpu_request_query(vgpu_wait_target target, const void *handle);

#endif
