// The supervisor's answers to the calls that the filter hands it (seccomp_unotify(2)). It notes the
// first that is refused, so that a program which fails only in the sandbox is not blamed.
//
// Nothing is allowed on the strength of a path read here, which the program could change in the
// meantime: a write goes on to Landlock, which decides.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

// The C library tries these, and does without them.
static const char *const OPTIONAL_CALLS[] = {"clone3", "openat2", "ioctl"};

// The calls that make or write a file, and which argument is what. -1 where there is none.
typedef struct {
    const char *name;
    int folder, path, flags;
} WritingCall;

static const WritingCall WRITING_CALLS[] = {
    {"open", -1, 0, 1},   {"openat", 0, 1, 2},   {"creat", -1, 0, -1},
    {"mkdir", -1, 0, -1}, {"mkdirat", 0, 1, -1},
};

// These lead to the program's own streams and threads, and would lead us to ours.
static const char *const OWN_PATHS[] = {"/dev/null", "/dev/std", "/dev/fd/", "/proc/self/"};

// NVIDIA's driver tries many things that it can do without, so a run on a real GPU tells nothing.
bool sandbox_watches_writes(const SandboxJob *job) {
    return job->mode == SANDBOX_CONFINED && !job->gpu;
}

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} OneDescriptor;

void sandbox_send_listener(int channel, int listener) {
    OneDescriptor control = {.bytes = {0}};
    control.header.cmsg_len = CMSG_LEN(sizeof listener);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    struct iovec byte = {&(char){0}, 1};
    struct msghdr message = {.msg_iov = &byte,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    sendmsg(channel, &message, 0);
}

int sandbox_receive_listener(int channel) {
    OneDescriptor control;
    struct iovec byte = {&(char){0}, 1};
    struct msghdr message = {.msg_iov = &byte,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    int listener = -1;
    if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) > 0 && CMSG_FIRSTHDR(&message))
        memcpy(&listener, CMSG_DATA(&control.header), sizeof listener);
    return listener;
}

static void note_refusal(SandboxRun *run, const char *what, const char *subject) {
    SandboxResult *result = &run->result;
    if (result->hindrance != SANDBOX_UNHINDERED || run->job->gpu)
        return;
    result->hindrance = SANDBOX_REFUSED_CALL;
    snprintf(result->hindrance_cause, sizeof result->hindrance_cause,
             "The sandbox refused %s %.400s.", what, subject);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_within(const char *path, const char *folder) {
    return starts_with(path, folder) && (path[strlen(folder)] == '/' || !path[strlen(folder)]);
}

static bool read_path(pid_t task, uint64_t address, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "/proc/%d/mem", task);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    ssize_t size = pread(memory, path, PATH_MAX, (off_t)address);
    close(memory);
    return size > 0 && memchr(path, '\0', (size_t)size);
}

// Where the file is, or else the folder that it would be made in. False if neither exists: that
// write fails without the sandbox too.
static bool locate(pid_t task, int folder, const char *path, char place[PATH_MAX]) {
    char whole[PATH_MAX + 64];
    if (path[0] == '/')
        snprintf(whole, sizeof whole, "%s", path);
    else if (folder == AT_FDCWD)
        snprintf(whole, sizeof whole, "/proc/%d/cwd/%s", task, path);
    else
        snprintf(whole, sizeof whole, "/proc/%d/fd/%d/%s", task, folder, path);
    return realpath(whole, place) || realpath(dirname(whole), place);
}

static void look_at_write(SandboxRun *run, const struct seccomp_notif *request,
                          const WritingCall *call) {
    char path[PATH_MAX], place[PATH_MAX];
    pid_t task = (pid_t)request->pid;
    if (!read_path(task, request->data.args[call->path], path))
        return;
    for (size_t i = 0; i < COUNT(OWN_PATHS); i++)
        if (starts_with(path, OWN_PATHS[i]))
            return;
    int folder = call->folder < 0 ? AT_FDCWD : (int)request->data.args[call->folder];
    // As `mkdir -p` does on its way down. It gets EEXIST without the sandbox too.
    const bool is_made_already =
        starts_with(call->name, "mkdir") && path[0] == '/' && access(path, F_OK) == 0;
    if (!is_made_already && locate(task, folder, path, place) &&
        !is_within(place, run->job->folder))
        note_refusal(run, "to let it write", path);
}

// NULL also for O_RDONLY | O_TRUNC, which calls.c leaves out on purpose.
static const WritingCall *find_write(const char *name, const struct seccomp_data *data) {
    for (size_t i = 0; i < COUNT(WRITING_CALLS); i++) {
        const WritingCall *call = &WRITING_CALLS[i];
        if (strcmp(name, call->name) != 0)
            continue;
        int flags = call->flags < 0 ? O_WRONLY : (int)data->args[call->flags];
        bool writes = (flags & O_ACCMODE) == O_WRONLY || (flags & O_ACCMODE) == O_RDWR;
        return writes || !(flags & O_TRUNC) ? call : NULL;
    }
    return NULL;
}

// Landlock does not cover modes. So where the program is our own user, we do its fchmod, and only
// to a file in its folder. The file is held open from the check to the change.
static bool change_mode(const SandboxRun *run, const struct seccomp_notif *request) {
    char link[64], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/%u/fd/%d", request->pid, (int)request->data.args[0]);
    int file = open(link, O_PATH | O_CLOEXEC);
    if (file < 0)
        return false;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    bool changed = realpath(link, path) && is_within(dirname(path), run->job->folder) &&
                   chmod(link, request->data.args[1] & ACCESSPERMS) == 0;
    close(file);
    return changed;
}

static bool is_optional(const SandboxJob *job, const char *name) {
    for (const char *const *call = job->optional_calls; call && *call; call++)
        if (strcmp(name, *call) == 0)
            return true;
    for (size_t i = 0; i < COUNT(OPTIONAL_CALLS); i++)
        if (strcmp(name, OPTIONAL_CALLS[i]) == 0)
            return true;
    return false;
}

void sandbox_answer_call(SandboxRun *run, int listener) {
    struct seccomp_notif request = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
        return;
    struct seccomp_notif_resp response = {.id = request.id};
    // One that is too new to have a name is one that the C library can do without, too.
    char *name = seccomp_syscall_resolve_num_arch(request.data.arch, request.data.nr);
    const WritingCall *write = name ? find_write(name, &request.data) : NULL;
    if (write && sandbox_watches_writes(run->job)) {
        look_at_write(run, &request, write);
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    } else if (!name || strcmp(name, "fchmod") != 0 || !change_mode(run, &request)) {
        if (name && !is_optional(run->job, name))
            note_refusal(run, "the system call", name);
        response.error = -ENOSYS;
    }
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
    free(name);
}
