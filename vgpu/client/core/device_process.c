#include "client/core/device_process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/report/process.h"
#include "protocol/channel.h"

static bool started_by_wb;
static char executable[PATH_MAX];
static char *report_path;
static char *report_folder; // of `wb exec`
static pid_t first_process;
static int own_listener = -1; // the process ends when this is closed

void vgpu_prepare_device_process(void) {
    started_by_wb = getenv("WB_VGPU_DEVICE") != NULL;
    const char *report = getenv("WB_VGPU_REPORT");
    const char *folder = getenv("WB_VGPU_REPORTS");
    report_folder = folder && !started_by_wb ? strdup(folder) : NULL;
    report_path = report && !started_by_wb && !folder ? strdup(report) : NULL;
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

bool vgpu_reports_are_gathered(void) {
    return report_folder != NULL;
}

static _Noreturn void stop_with_error(int error) {
    char reason[PATH_MAX + 100];
    snprintf(reason, sizeof reason, "%s cannot be started: %s", executable, strerror(error));
    vgpu_stop_without_device(reason);
}

// Makes FOLDER/XXXXXX, locked, and names the report FOLDER/XXXXXX.json. The device inherits the
// lock, so whoever gathers the reports can tell that one is due, and when it is final.
// Returns -1 if the folder has gone, which means that nobody is left to read it.
static int announce_report(char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/XXXXXX.json", report_folder);
    char *suffix = strrchr(path, '.');
    *suffix = '\0';
    int lock = mkostemp(path, O_CLOEXEC);
    *suffix = '.';
    if (lock < 0 ? errno != ENOENT : flock(lock, LOCK_EX) != 0)
        stop_with_error(errno);
    return lock;
}

static void start_own_process(void) {
    char gathered_path[PATH_MAX];
    const int lock = report_folder ? announce_report(gathered_path) : -1;
    char *report = vgpu_owes_report() ? report_path : NULL;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        stop_with_error(errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (lock >= 0) {
        posix_spawn_file_actions_adddup2(&actions, lock, STDIN_FILENO);
        report = gathered_path;
    }
    posix_spawn_file_actions_adddup2(&actions, sockets[1], VGPU_LISTENING_DESCRIPTOR);
    char *arguments[] = {executable, "--own", report, NULL};
    pid_t starter;
    int error = posix_spawn(&starter, executable, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(sockets[1]);
    if (lock >= 0)
        close(lock);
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
