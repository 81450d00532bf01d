// Explains a crash or an interruption to the device and the user, and lets the signal take its
// course. A fault on a guarded page is neither, and goes to client/core/guards.h.
#ifndef VGPU_CLIENT_SIGNALS_H
#define VGPU_CLIENT_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

void vgpu_catch_signals(void);

// Guards need SIGSEGV and SIGTRAP. A handler that the program has set since gets all other ones.
void vgpu_retake_guard_signals(void);

// A signal that comes during a call waits until the conversation is between two commands.
void vgpu_take_deferred_signal(void);

// All but those that an instruction raises.
sigset_t vgpu_asynchronous_signals(void);

// Whether the program has a handler for any of those.
bool vgpu_program_handles_signals(void);

#endif
