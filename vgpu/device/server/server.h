// The device process. It serves one program, and gives each of its processes a device and a thread.
#ifndef VGPU_DEVICE_SERVER_SERVER_H
#define VGPU_DEVICE_SERVER_SERVER_H

#include <pthread.h>
#include <stdatomic.h>

#include "device/device.h"

typedef struct {
    // For a program that started its own device: the file to keep up to date, or NULL.
    const char *report_path;
    vgpu_options options;
    bool shows_progress;
    atomic_bool stopping; // kernels are to be abandoned
    int finished_event;   // an eventfd, which counts the sessions that have ended
} vgpu_server;

// Under wb: a file that holds how many jobs it is running.
enum { VGPU_JOB_COUNT_DESCRIPTOR = 5 };

// False if there is one that it does not know.
bool vgpu_parse_options(int argc, char **argv, vgpu_options *options);

// One client's conversation with its device.
typedef struct vgpu_session vgpu_session;

// Takes over the socket. NULL if no thread could be started.
vgpu_session *vgpu_start_session(vgpu_server *server, int socket, vgpu_shared_file file);

// Makes the session end as if its client had gone.
void vgpu_hang_up(vgpu_session *session);

// Waits for its end, frees it, and returns its report.
cJSON *vgpu_join_session(vgpu_session *session);

// Replaces the file in one step, so that a reader never sees half of it, or says why it cannot.
void vgpu_save_report(const char *path, const cJSON *report);

// A line on the terminal for a launch that takes long.
typedef struct {
    double shown_at; // 0 while there is no line
} vgpu_progress_line;

void vgpu_show_progress(vgpu_progress_line *line, const vgpu_launch *launch, double seconds);
void vgpu_clear_progress(vgpu_progress_line *line);

#endif
