// What every entry point shares: the lock, the caller's source line, and how a call fails.
// Entry points include CUDA's types but not its prototypes, which differ between toolkits.
#ifndef VGPU_RUNTIME_CALL_H
#define VGPU_RUNTIME_CALL_H

#include <stdlib.h>
#include <string.h>

#include <driver_types.h>

#include "base/arena.h"
#include "check/findings.h"
#include "runtime/core/gpu.h"

#define TRY(attempt)                                                                               \
    do {                                                                                           \
        cudaError_t failure_ = (attempt);                                                          \
        if (failure_ != cudaSuccess)                                                               \
            return failure_;                                                                       \
    } while (0)

// Holds the lock until the function returns. Findings name the outermost call.
#define CALL_NAMED(name) __attribute__((cleanup(vgpu_leave), unused)) int call_ = vgpu_enter(name)
#define CALL() CALL_NAMED(__func__)

// For a call that needs a working device: once a fault has surfaced, it returns that fault.
#define DEVICE_CALL()                                                                              \
    CALL();                                                                                        \
    TRY(vgpu_surfaced_fault())

#define REQUIRE(condition) TRY((condition) ? cudaSuccess : vgpu_fail_requirement(#condition))

// Also defines the name that a call has under `--default-stream per-thread`.
#define ALSO_NAMED(call, suffix)                                                                   \
    extern __typeof__(call) call##_##suffix __attribute__((alias(#call)))

// Takes the parentheses off a list that was passed to a macro as one argument.
#define UNPACK(...) __VA_ARGS__

#define NEW(type, ...) ((type *)vgpu_clone(&(type){__VA_ARGS__}, sizeof(type)))

int vgpu_enter(const char *name);
void vgpu_leave(const int *unused);

const char *vgpu_call_name(void);
vgpu_place vgpu_call_place(void);
void vgpu_set_call_place(vgpu_place place);

// A way to fail. It is a warning where right programs probe, or where only clean-up fails.
typedef struct {
    cudaError_t code;
    vgpu_severity severity;
    const char *cause;
} vgpu_failure;

// Adds an `api` finding at the caller's line, and returns the code, which becomes the last error.
cudaError_t vgpu_fail(const vgpu_failure *failure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
cudaError_t vgpu_fail_requirement(const char *condition);

// A fault kills the device at once, but the host learns of it only when it next waits.
void vgpu_set_fault(cudaError_t code);
bool vgpu_has_faulted(void);
cudaError_t vgpu_surface_fault(void);
cudaError_t vgpu_surfaced_fault(void);

const char *cudaGetErrorString(cudaError_t code);

void *vgpu_clone(const void *bytes, size_t size) __attribute__((returns_nonnull));

#endif
