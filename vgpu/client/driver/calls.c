// What every driver call does first and last, and starting the driver.
#include "client/driver/driver.h"

static bool is_initialized;
// Being connected usually means that the runtime has started the driver. But the finding of a call
// that came too early connects too, and must not count.
static bool has_refused;
static _Thread_local cudaError_t runtime_error;
static _Thread_local int depth; // nvJitLink calls the driver in turn

// The runtime starts the driver too.
static cudaError_t check_initialized(void) {
    static const vgpu_failure too_early = {cudaErrorInitializationError, SEVERITY_ERROR,
                                           "Call cuInit(0) before any other driver call."};
    is_initialized |= vgpu_current_context() || (vgpu_link.connected && !has_refused);
    if (is_initialized)
        return cudaSuccess;
    has_refused = true;
    return vgpu_fail(&too_early, "the driver has not been started");
}

static cudaError_t check_context(void) {
    static const vgpu_failure no_context = {
        cudaErrorDeviceUninitialized, SEVERITY_ERROR,
        "Each thread has its own current context. Call cuCtxCreate, or cuCtxSetCurrent with a "
        "context from cuDevicePrimaryCtxRetain or from another thread."};
    static const vgpu_failure dead_context = {
        cudaErrorContextIsDestroyed, SEVERITY_ERROR,
        "Destroy, release or reset a context only after all threads are done with it. That frees "
        "its memory and modules too."};
    const vgpu_context *context = vgpu_current_context();
    if (!context)
        return vgpu_fail(&no_context, "this thread has no current context");
    if (!context->is_active)
        return vgpu_fail(&dead_context, "this thread's current context is gone");
    return vgpu_device_health();
}

cudaError_t vgpu_begin_driver_call(vgpu_driver_need need) {
    if (depth++ == 0)
        runtime_error = cudaGetLastError();
    vgpu_in_driver_call = true;
    if (need >= NEEDS_INIT)
        TRY(check_initialized());
    return need == NEEDS_CONTEXT ? check_context() : cudaSuccess;
}

CUresult vgpu_end_driver_call(cudaError_t status) {
    if (--depth == 0) {
        vgpu_in_driver_call = false;
        cudaGetLastError();
        vgpu_note_status(runtime_error);
    }
    return vgpu_driver_result(status);
}

static cudaError_t initialize(unsigned flags) {
    has_refused |= !vgpu_link.connected;
    REQUIRE(flags == 0);
    is_initialized = true;
    return vgpu_link.inherited_by_fork ? vgpu_device_health() : cudaSuccess;
}

DRIVER_CALL(cuInit, NEEDS_NOTHING, (unsigned flags), initialize(flags))
DRIVER_CALL(cuDriverGetVersion, NEEDS_NOTHING, (int *version), cudaDriverGetVersion(version))

// No profiler is attached.
DRIVER_CALL(cuProfilerStart, NEEDS_CONTEXT, (void), cudaSuccess)
DRIVER_CALL(cuProfilerStop, NEEDS_CONTEXT, (void), cudaSuccess)
