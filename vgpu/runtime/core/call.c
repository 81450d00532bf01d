#include "runtime/core/call.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/core/host_arrays.h"
#include "runtime/report/host_place.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
    int depth;
    const char *name;
    bool placed;
    vgpu_place place;
} call;

static _Thread_local cudaError_t last_error;
static cudaError_t fault;
static bool fault_surfaced;

int vgpu_enter(const char *name) {
    if (call.depth++ == 0) {
        pthread_mutex_lock(&lock);
        vgpu_in_runtime = true;
        call.name = name;
        call.placed = false;
    }
    return call.depth;
}

void vgpu_leave(const int *unused) {
    (void)unused;
    if (--call.depth == 0) {
        vgpu_in_runtime = false;
        pthread_mutex_unlock(&lock);
    }
}

const char *vgpu_call_name(void) {
    return call.name;
}

vgpu_place vgpu_call_place(void) {
    if (!call.placed)
        vgpu_set_call_place(vgpu_host_place());
    return call.place;
}

void vgpu_set_call_place(vgpu_place place) {
    call.place = place;
    call.placed = true;
}

cudaError_t vgpu_fail(const vgpu_failure *failure, const char *format, ...) {
    char detail[800];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    vgpu_finding_key key = {FINDING_API, failure->severity, failure->cause, {vgpu_call_place()}};
    vgpu_add_finding(vgpu_the_checks, &key, 1, "%s failed (%s): %s.", call.name,
                     cudaGetErrorString(failure->code), detail);
    return last_error = failure->code;
}

cudaError_t vgpu_fail_requirement(const char *condition) {
    static const vgpu_failure bad_argument = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Compare the arguments with the call's documentation. Where a call gives a result, pass "
        "the address of a variable (`&x`)."};
    return vgpu_fail(&bad_argument, "it needs `%s`", condition);
}

void vgpu_set_fault(cudaError_t code) {
    fault = code;
}

bool vgpu_has_faulted(void) {
    return fault != cudaSuccess;
}

cudaError_t vgpu_surface_fault(void) {
    fault_surfaced = vgpu_has_faulted();
    return vgpu_surfaced_fault();
}

cudaError_t vgpu_surfaced_fault(void) {
    return fault_surfaced ? last_error = fault : cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t code = last_error;
    last_error = cudaSuccess;
    return code;
}

void *vgpu_clone(const void *bytes, size_t size) {
    return memcpy(vgpu_needed(malloc(size)), bytes, size);
}
