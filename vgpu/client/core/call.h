// What every entry point shares: the lock, the caller's source line, and how a call fails.
#ifndef VGPU_CLIENT_CALL_H
#define VGPU_CLIENT_CALL_H

#include <stdbool.h>

#include "base/clone.h"
#include "protocol/status.h"

// Holds the lock until the function returns. Findings name the outermost call.
#define CALL_NAMED(name)                                                                           \
    __attribute__((cleanup(vgpu_leave), unused)) int call_ =                                       \
        vgpu_enter(name, __builtin_return_address(0))
#define CALL() CALL_NAMED(__func__)

// For a call that needs a working device: once a fault has surfaced, it returns that fault.
#define DEVICE_CALL()                                                                              \
    CALL();                                                                                        \
    TRY(vgpu_device_health())

// Fails with a finding that quotes the condition. The code is returned as a constant, so that
// analysers see that the call cannot succeed.
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            vgpu_fail_requirement(#condition);                                                     \
            return cudaErrorInvalidValue;                                                          \
        }                                                                                          \
    } while (0)

// Another symbol for the same function.
#define ALSO_NAMED(call, name) extern __typeof__(call) name __attribute__((alias(#call)))

// Takes the parentheses off a list that was passed to a macro as one argument.
#define UNPACK(...) __VA_ARGS__

// `return_address` may be NULL.
int vgpu_enter(const char *name, const void *return_address);
void vgpu_leave(const int *unused);

// For a signal handler: fails if this thread or another is in a call.
bool vgpu_try_to_enter(const char *name);

// Lets other threads make calls, until one has or the time has passed.
void vgpu_pause_call(double seconds);

// Grows with each call that begins or ends, and is odd while one is in progress.
unsigned vgpu_call_activity(void);

// As programs spell it: without the suffixes that CUDA's headers add, such as _v2 and _ptsz. It is
// never freed.
const char *vgpu_call_name(void);
vgpu_place vgpu_call_place(void);
void vgpu_set_call_place(vgpu_place place);

// Makes a failure the thread's last error, and returns it.
cudaError_t vgpu_note_status(cudaError_t status);

// Adds an `api` finding at the caller's line, and returns the code, which becomes the last error.
cudaError_t vgpu_fail(const vgpu_failure *failure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
cudaError_t vgpu_fail_requirement(const char *condition);

typedef struct {
    vgpu_finding_kind kind; // API or OUT_OF_BOUNDS
    vgpu_severity severity;
    const char *cause; // a string that is never freed
    vgpu_place other;  // a second line, if any
} vgpu_host_finding;

// At the caller's line.
void vgpu_report(const vgpu_host_finding *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

cudaError_t vgpu_device_health(void);

// Fails unless there is a device with that ordinal.
cudaError_t vgpu_check_device(int device);

// The calling thread's, which starts as 0. Commands carry it.
int vgpu_current_device(void);
cudaError_t vgpu_set_current_device(int device);

// Of the toolkit whose libcudart this stands in for.
int vgpu_toolkit_major(void);

#endif
