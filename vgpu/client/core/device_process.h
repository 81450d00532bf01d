// Finds the device process that wb started beside the program, or else starts one.
#ifndef VGPU_CLIENT_DEVICE_PROCESS_H
#define VGPU_CLIENT_DEVICE_PROCESS_H

#include <stdbool.h>

#include "protocol/commands.h"

// Reads the environment, before the program can change it.
void vgpu_prepare_device_process(void);

// Whether a report file is expected even of a program that never uses the device.
bool vgpu_owes_report(void);

// Whether WB_VGPU_REPORTS names a folder in which each process that uses a device leaves a report.
bool vgpu_reports_are_gathered(void);

// Returns a socket to a new device. Ends the program if there can be none.
int vgpu_reach_device_process(vgpu_shared_file *file);

// Both do nothing unless the program started the process itself.
void vgpu_await_own_device_process(void);
void vgpu_disown_device_process(void);

#endif
