// A virtual GPU. It owns all of its state, so a process may hold several, on any threads.
//
// A device acts only inside these calls, and what it does follows from the commands alone. It
// trusts none of them: a damaged one gets an error.
#ifndef VGPU_DEVICE_DEVICE_H
#define VGPU_DEVICE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#include <cJSON.h>

#include "device/options.h"
#include "exec/launch.h"
#include "protocol/notices.h"
#include "protocol/profile.h"

typedef struct vgpu_device vgpu_device;

// How a device reaches whoever runs it.
typedef struct {
    void *context;
    void (*send)(void *context, const vgpu_notice *notice, const void *payload);
    // Called often while a kernel runs, with how long it has run. False abandons all work.
    bool (*carry_on)(void *context, const vgpu_launch *launch, double seconds);
} vgpu_port;

// Makes an empty memfd into the file that devices share with their clients. Sets errno if it
// cannot.
bool vgpu_prepare_shared_file(int descriptor);

// The file's part must be unused. The caller keeps the descriptor open.
vgpu_device *vgpu_create_device(const vgpu_options *options, vgpu_shared_file file, vgpu_port port);
void vgpu_destroy_device(vgpu_device *device);

// The command and its payload must be copies that the client cannot change.
void vgpu_execute(vgpu_device *device, const vgpu_command *command, const void *payload);

// For a client that has gone without COMMAND_CLOSE: runs the work that it left queued.
void vgpu_finish_device(vgpu_device *device);

size_t vgpu_count_findings(const vgpu_device *device);

// docs/virtual-gpu.md describes it.
cJSON *vgpu_device_report(const vgpu_device *device);

// The report of a program that never used a device.
cJSON *vgpu_empty_report(void);

// Adds the report of another process of the same program, and deletes that.
void vgpu_merge_reports(cJSON *report, cJSON *other);

#endif
