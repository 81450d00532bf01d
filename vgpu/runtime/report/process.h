// The start and the ends of the process. Whichever way it ends, the report is written first.
#ifndef VGPU_RUNTIME_PROCESS_H
#define VGPU_RUNTIME_PROCESS_H

#include <stdbool.h>

// True while this thread is in the interpreter, where a crash is ours and not the program's.
extern _Thread_local bool vgpu_interpreting;

void vgpu_save_report(void);

// Exits with 2. The feature completes the sentence "The virtual GPU cannot run ...".
_Noreturn void vgpu_stop_unsupported(const char *feature);

// Exits with 1, after a launch that the interpreter gave up on.
_Noreturn void vgpu_stop_endless(void);

#endif
