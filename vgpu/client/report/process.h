// The start and the ends of the process.
#ifndef VGPU_CLIENT_PROCESS_H
#define VGPU_CLIENT_PROCESS_H

#include <stdbool.h>

#include "protocol/notices.h"

enum { VGPU_EXIT_UNSUPPORTED = 2 };

// Exits with 2. The feature completes the sentence "The virtual GPU cannot run ...".
_Noreturn void vgpu_stop_unsupported(const char *feature);

// The same, for a program that would run if it were built in another way, which this then names.
_Noreturn void vgpu_stop_for_rebuild(const char *feature);

// Exits with 2. The reason completes "The virtual GPU failed: ...".
_Noreturn void vgpu_stop_without_device(const char *reason);

// Tells the device that nothing on the host can release its kernel, after which it stops.
void vgpu_stop_deadlocked(void);

// The device has stopped. Once the rest of its answer has been read, vgpu_end_if_stopped exits.
void vgpu_note_stop(vgpu_stop_reason reason);
void vgpu_end_if_stopped(void);

// From now on, the device's stopping does not end the program: the caller will.
void vgpu_begin_to_end(void);

// Closes the device, which completes the report, and prints the summary.
void vgpu_close_device(bool succeeded);

#endif
