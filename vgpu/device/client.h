// What the client says about its own side, and what it is told.
#ifndef VGPU_DEVICE_CLIENT_H
#define VGPU_DEVICE_CLIENT_H

#include "device/state.h"

// NULL for a number that names none.
const char *vgpu_text(const vgpu_device *device, uint32_t number);
vgpu_place vgpu_host_place_of(const vgpu_device *device, vgpu_host_line at);

// The client's words as one line of bounded length, for the caller to free.
char *vgpu_clean_text(const void *bytes, size_t size);

// Adds a finding about a call of the host's. A client chooses their lines, and so could make any
// number: past a bound for each severity, new ones are dropped.
void vgpu_add_host_finding(vgpu_device *device, const vgpu_finding_key *key, const char *format,
                           ...) __attribute__((format(printf, 3, 4)));

// Adds an `api` finding at the current call's line, and returns the code.
cudaError_t vgpu_fail(vgpu_device *device, const vgpu_failure *failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void vgpu_send_remark(vgpu_device *device, vgpu_notice notice, const char *label,
                      const char *message, const char *cause, const vgpu_place places[2]);
void vgpu_send_finding(vgpu_device *device, vgpu_notice_kind kind, const vgpu_finding *finding);

// Hooks; `context` is the device.
void vgpu_announce_finding(void *context, const vgpu_finding *finding);
void vgpu_send_output(void *context, bool to_stderr, const char *text, size_t length);

#endif
