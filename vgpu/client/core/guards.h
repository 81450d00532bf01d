// The client's half of device/guards.h: it protects the pages that it is told to, and asks the
// device about each fault on one.
#ifndef VGPU_CLIENT_GUARDS_H
#define VGPU_CLIENT_GUARDS_H

#include <signal.h>
#include <stdbool.h>

#include "protocol/box.h"

void vgpu_protect(vgpu_range pages, int protection);

// For SIGSEGV. True if it came from a guard, and the access can now be repeated.
bool vgpu_take_guard_fault(const siginfo_t *details, ucontext_t *context);

// For SIGTRAP. True if it ends the one step that a guarded access was given.
bool vgpu_take_step(ucontext_t *context);

// A system call fails on a guarded page, and does not fault. The first returns whether it opened
// any pages for one, in which case the second must follow the call.
bool vgpu_open_for_system_call(vgpu_range bytes, bool writes, const void *return_address);
void vgpu_close_after_system_call(vgpu_range bytes);

#endif
