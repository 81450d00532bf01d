// The caller's side of a run: streams in, supervisor, result out.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool sandbox_fail(SandboxRun *run, const char *action, const char *subject) {
    if (!run->result.failure[0])
        snprintf(run->result.failure, sizeof run->result.failure, "cannot %s %s: %s", action,
                 subject, strerror(errno));
    return false;
}

const char *sandbox_unavailable(SandboxMode mode) {
    if (mode == SANDBOX_OPEN)
        return NULL;
    if (prctl(PR_GET_SECCOMP) < 0)
        return "this kernel has no seccomp";
    if (mode == SANDBOX_CONFINED && sandbox_landlock_version() < 1)
        return "this kernel has no Landlock (it needs Linux 5.13 or later, with Landlock enabled)";
    if (mode == SANDBOX_OTHER_USER && geteuid() != 0)
        return "only root can run programs as another user";
    return NULL;
}

// Files in memory, unlike pipes, need no reader and keep the input out of command lines.
static bool open_streams(SandboxRun *run) {
    if (run->job->inherit_streams)
        return true;
    for (int i = 0; i < 3; i++) {
        run->streams[i] = memfd_create("stream", MFD_CLOEXEC);
        if (run->streams[i] < 0 || (i > 0 && fcntl(run->streams[i], F_SETFL, O_APPEND) < 0))
            return sandbox_fail(run, "make", "the program's streams");
    }
    const char *input = run->job->input ? run->job->input : "";
    if (pwrite(run->streams[0], input, strlen(input), 0) != (ssize_t)strlen(input))
        return sandbox_fail(run, "write", "the program's input");
    return true;
}

static SandboxOutput read_stream(int stream, size_t limit) {
    struct stat status;
    size_t size = stream >= 0 && fstat(stream, &status) == 0 ? (size_t)status.st_size : 0;
    if (limit && size > limit)
        size = limit;
    SandboxOutput output = {calloc(size + 1, 1), 0};
    if (!output.text)
        abort();
    ssize_t got = size ? pread(stream, output.text, size, 0) : 0;
    output.size = got > 0 ? (size_t)got : 0;
    return output;
}

static void run_supervisor(SandboxRun *run) {
    pid_t caller = getpid();
    pid_t supervisor = fork();
    if (supervisor == 0) {
        sandbox_supervise(run, caller);
        _exit(0);
    }
    if (supervisor < 0) {
        sandbox_fail(run, "start", "the supervisor");
        return;
    }
    while (waitpid(supervisor, NULL, 0) < 0 && errno == EINTR)
        kill(supervisor, SIGTERM);
    if (run->result.end == SANDBOX_FAILED) {
        errno = EINTR;
        sandbox_fail(run, "finish running", run->job->argv[0]);
    }
}

SandboxResult sandbox_run(const SandboxJob *job) {
    SandboxRun own = {.job = job, .streams = {-1, -1, -1}};
    SandboxRun *shared =
        mmap(NULL, sizeof own, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        sandbox_fail(&own, "allocate", "memory");
    } else {
        *shared = own;
        if (open_streams(shared))
            run_supervisor(shared);
        own = *shared;
        munmap(shared, sizeof own);
    }
    if (own.result.failure[0])
        own.result.end = SANDBOX_FAILED;
    own.result.out = read_stream(own.streams[1], job->limits.output_bytes);
    own.result.err = read_stream(own.streams[2], job->limits.output_bytes);
    for (int i = 0; i < 3; i++)
        if (own.streams[i] >= 0)
            close(own.streams[i]);
    return own.result;
}

void sandbox_result_free(SandboxResult *result) {
    free(result->out.text);
    free(result->err.text);
    result->out = result->err = (SandboxOutput){0};
}
