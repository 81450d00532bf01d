// The client's own thread. It runs host functions, and tells the device to go on when the host
// waits for it by means that the device cannot see, such as a mutex or a loop on a flag. It exists
// only in a program that has a host function, or a kernel that waits for the host.
#ifndef VGPU_CLIENT_ATTENDANT_H
#define VGPU_CLIENT_ATTENDANT_H

#include "client/core/call.h"
#include "protocol/notices.h"

// For each reply, and each NOTICE_FUNCTION.
void vgpu_attend(vgpu_attention attention);
void vgpu_start_host_function(const vgpu_notice *notice);

// For a reply of VGPU_PENDING: lets the rest of the host run for a moment. Fails, or ends the
// program, if the wait can never end.
cudaError_t vgpu_let_host_go_on(const vgpu_reply *reply);

// Gives a host function that is running a fair time to return. Returns whether one did.
bool vgpu_await_host_function(void);

bool vgpu_in_host_function(void);

// A child process could set a flag that a kernel waits for.
void vgpu_note_fork(void);
void vgpu_forget_attendant(void); // in the child

#endif
