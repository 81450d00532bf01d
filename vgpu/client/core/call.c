#include "client/core/call.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/map.h"
#include "base/seconds.h"
#include "client/core/connection.h"
#include "client/core/contexts.h"
#include "client/core/host_arrays.h"
#include "client/report/host_place.h"
#include "client/report/signals.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t call_ended = PTHREAD_COND_INITIALIZER;
static atomic_uint activity;

static _Thread_local struct {
    volatile int depth;
    const char *name;
    const void *return_address;
    bool placed;
    vgpu_place place;
} call;

static _Thread_local cudaError_t last_error;
static _Thread_local int current_device;

static void begin_call(const char *name, const void *return_address) {
    activity++;
    vgpu_in_runtime = true;
    call.name = name;
    call.return_address = return_address;
    call.placed = false;
}

int vgpu_enter(const char *name, const void *return_address) {
    if (call.depth++ == 0) {
        pthread_mutex_lock(&lock);
        begin_call(name, return_address);
    }
    return call.depth;
}

bool vgpu_try_to_enter(const char *name) {
    if (call.depth > 0 || pthread_mutex_trylock(&lock) != 0)
        return false;
    call.depth++;
    begin_call(name, NULL);
    return true;
}

void vgpu_leave(const int *unused) {
    (void)unused;
    if (call.depth == 1) {
        vgpu_take_deferred_signal();
        vgpu_in_runtime = false;
        activity++;
        pthread_cond_broadcast(&call_ended);
        pthread_mutex_unlock(&lock);
    }
    call.depth--;
}

void vgpu_pause_call(double seconds) {
    struct timespec until = vgpu_timespec(vgpu_seconds(CLOCK_MONOTONIC) + seconds);
    activity++;
    pthread_cond_clockwait(&call_ended, &lock, CLOCK_MONOTONIC, &until);
    activity++;
}

unsigned vgpu_call_activity(void) {
    return activity;
}

const char *vgpu_call_name(void) {
    static vgpu_map shortened; // by the address of the whole name
    const char *suffix = strstr(call.name, "_v") ?: strstr(call.name, "_pt");
    if (!suffix)
        return call.name;
    char *name = vgpu_map_get(&shortened, (uintptr_t)call.name);
    if (!name) {
        name = vgpu_needed(strndup(call.name, suffix - call.name));
        vgpu_map_put(&shortened, (uintptr_t)call.name, name);
    }
    return name;
}

// Most calls come straight from the program's own line, which spares unwinding the stack.
vgpu_place vgpu_call_place(void) {
    if (!call.placed) {
        vgpu_place direct = {0};
        if (call.return_address)
            direct = vgpu_place_of_code((uintptr_t)call.return_address - 1);
        vgpu_set_call_place(direct.file ? direct : vgpu_host_place());
    }
    return call.place;
}

void vgpu_set_call_place(vgpu_place place) {
    call.place = place;
    call.placed = true;
}

cudaError_t vgpu_note_status(cudaError_t status) {
    if (status != cudaSuccess)
        last_error = status;
    return status;
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t code = last_error;
    last_error = cudaSuccess;
    return code;
}

const char *cudaGetErrorName(cudaError_t code) {
    return vgpu_error_name(code);
}

const char *cudaGetErrorString(cudaError_t code) {
    return vgpu_error_text(code);
}

void vgpu_report(const vgpu_host_finding *finding, const char *format, ...) {
    char message[VGPU_LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    vgpu_command command = vgpu_new_command(COMMAND_FINDING);
    command.finding.kind = finding->kind;
    command.finding.severity = finding->severity;
    command.finding.cause = vgpu_number_text(finding->cause);
    command.finding.other = vgpu_number_place(finding->other);
    command.payload_size = strlen(message);
    vgpu_exchange(&command, message);
}

cudaError_t vgpu_fail(const vgpu_failure *failure, const char *format, ...) {
    char detail[VGPU_LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    vgpu_host_finding finding = {FINDING_API, failure->severity, .cause = failure->cause};
    vgpu_report(&finding, "%s failed (%s): %s.", vgpu_call_name(), vgpu_error_text(failure->code),
                detail);
    return vgpu_note_status(failure->code);
}

cudaError_t vgpu_fail_requirement(const char *condition) {
    static const vgpu_failure bad_argument = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Compare the arguments with the call's documentation. Where a call gives a result, pass "
        "the address of a variable (`&x`)."};
    return vgpu_fail(&bad_argument, "it needs `%s`", condition);
}

cudaError_t vgpu_device_health(void) {
    static const vgpu_failure forked = {
        cudaErrorInitializationError, SEVERITY_ERROR,
        "A child of fork cannot use CUDA once its parent has. Fork before the first CUDA call, or "
        "use threads."};
    if (vgpu_link.inherited_by_fork)
        return vgpu_fail(&forked, "this process was forked from one that had used the device");
    vgpu_ensure_context();
    return vgpu_note_status(vgpu_link.latest.fault);
}

cudaError_t vgpu_check_device(int device) {
    static const vgpu_failure no_such_device = {
        cudaErrorInvalidDevice, SEVERITY_WARNING,
        "Devices are numbered from 0, and cudaGetDeviceCount says how many there are. For more "
        "of them, give wb --gpus N."};
    if (device == 0 || (device > 0 && device < vgpu_device_count()))
        return cudaSuccess;
    if (vgpu_device_count() == 1)
        return vgpu_fail(&no_such_device, "there is no device %d, only device 0", device);
    return vgpu_fail(&no_such_device, "there is no device %d, only devices 0 to %d", device,
                     vgpu_device_count() - 1);
}

int vgpu_current_device(void) {
    return current_device;
}

cudaError_t vgpu_set_current_device(int device) {
    TRY(vgpu_check_device(device));
    current_device = device;
    return cudaSuccess;
}
