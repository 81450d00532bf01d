// Explains a crash or an interruption, saves the report, and lets the signal take its course.
#ifndef VGPU_RUNTIME_SIGNALS_H
#define VGPU_RUNTIME_SIGNALS_H

#include <signal.h>

void vgpu_catch_signals(void);

// The signals that ask the process to end.
sigset_t vgpu_stop_signals(void);

#endif
