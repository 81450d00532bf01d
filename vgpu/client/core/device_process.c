#include "client/core/device_process.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/report/process.h"
#include "protocol/channel.h"

static bool started_by_wb;
static char executable[PATH_MAX];
static char *report_path;
static pid_t first_process;
static int own_listener = -1; // the process ends when this is closed

void vgpu_prepare_device_process(void) {
    started_by_wb = getenv("WB_VGPU_DEVICE") != NULL;
    const char *report = getenv("WB_VGPU_REPORT");
    report_path = report && !started_by_wb ? strdup(report) : NULL;
    first_process = getpid();
    if (started_by_wb)
        send(VGPU_LISTENING_DESCRIPTOR, &(char){VGPU_STARTED}, 1, MSG_NOSIGNAL);

    // This library is PREFIX/lib/wb/libcudart.so.N.
    Dl_info library;
    char path[PATH_MAX];
    if (dladdr(executable, &library) && realpath(library.dli_fname, path))
        snprintf(executable, sizeof executable, "%s/libexec/wb/device",
                 dirname(dirname(dirname(path))));
}

bool vgpu_owes_report(void) {
    return report_path && getpid() == first_process;
}

static _Noreturn void stop_with_error(int error) {
    char reason[PATH_MAX + 100];
    snprintf(reason, sizeof reason, "%s cannot be started: %s", executable, strerror(error));
    vgpu_stop_without_device(reason);
}

static void start_own_process(void) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        stop_with_error(errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, sockets[1], VGPU_LISTENING_DESCRIPTOR);
    char *arguments[] = {executable, "--own", vgpu_owes_report() ? report_path : NULL, NULL};
    pid_t starter;
    int error = posix_spawn(&starter, executable, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    if (error)
        stop_with_error(error);
    // That process exits at once, and leaves a child of its own to serve.
    while (waitpid(starter, NULL, 0) < 0 && errno == EINTR)
        continue;
    own_listener = sockets[0];
}

int vgpu_reach_device_process(vgpu_shared_file *file) {
    if (!started_by_wb)
        start_own_process();
    int listener = started_by_wb ? VGPU_LISTENING_DESCRIPTOR : own_listener, socket;
    if (send(listener, &(char){VGPU_REQUEST_DEVICE}, 1, MSG_NOSIGNAL) != 1 ||
        !vgpu_receive_connection(listener, &socket, file))
        vgpu_stop_without_device("it does not answer");
    return socket;
}

void vgpu_await_own_device_process(void) {
    if (own_listener < 0)
        return;
    shutdown(own_listener, SHUT_WR);
    char nothing;
    while (recv(own_listener, &nothing, 1, 0) < 0 && errno == EINTR)
        continue;
    vgpu_disown_device_process();
}

void vgpu_disown_device_process(void) {
    if (own_listener >= 0)
        close(own_listener);
    own_listener = -1;
}
