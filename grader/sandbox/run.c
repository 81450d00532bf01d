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
// The child's first `count` streams are made, and it inherits the others.
static bool open_streams(SandboxRun *run, SandboxChild *child, int count) {
    for (int i = 0; i < count; i++) {
        child->files[i] = memfd_create("stream", MFD_CLOEXEC);
        if (child->files[i] < 0 || (i > 0 && fcntl(child->files[i], F_SETFL, O_APPEND) < 0))
            return sandbox_fail(run, "make the streams of", child->argv[0]);
    }
    return true;
}

static bool open_all_streams(SandboxRun *run) {
    const SandboxJob *job = run->job;
    if (job->companion && !open_streams(run, &run->companion, job->inherit_streams ? 2 : 3))
        return false;
    if (job->inherit_streams)
        return true;
    const char *input = job->input ? job->input : "";
    return open_streams(run, &run->program, 3) &&
           (pwrite(run->program.files[0], input, strlen(input), 0) == (ssize_t)strlen(input) ||
            sandbox_fail(run, "write", "the program's input"));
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

static void collect_streams(const SandboxChild *child, size_t limit, SandboxOutput *out,
                            SandboxOutput *err) {
    *out = read_stream(child->files[STDOUT_FILENO], limit);
    *err = read_stream(child->files[STDERR_FILENO], limit);
    for (int i = 0; i <= STDERR_FILENO; i++)
        if (child->files[i] >= 0)
            close(child->files[i]);
}

static SandboxChild new_child(const char *const *argv, bool is_companion) {
    SandboxChild child = {.argv = argv, .is_companion = is_companion, .refusal_channel = -1};
    for (int i = 0; i < SANDBOX_CHILD_FILES; i++)
        child.files[i] = -1;
    return child;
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
    SandboxRun own = {.job = job,
                      .program = new_child(job->argv, false),
                      .companion = new_child(job->companion, true)};
    own.companion.files[SANDBOX_RUN_COUNT_FD] = sandbox_run_count_file();
    SandboxRun *shared =
        mmap(NULL, sizeof own, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        sandbox_fail(&own, "allocate", "memory");
    } else {
        *shared = own;
        sandbox_count_run(1);
        if (open_all_streams(shared))
            run_supervisor(shared);
        sandbox_count_run(-1);
        own = *shared;
        munmap(shared, sizeof own);
    }
    if (own.result.failure[0])
        own.result.end = SANDBOX_FAILED;
    collect_streams(&own.program, job->limits.output_bytes, &own.result.out, &own.result.err);
    collect_streams(&own.companion, SANDBOX_COMPANION_OUTPUT, &own.result.companion.out,
                    &own.result.companion.err);
    return own.result;
}

void sandbox_result_free(SandboxResult *result) {
    free(result->out.text);
    free(result->err.text);
    free(result->companion.out.text);
    free(result->companion.err.text);
    result->out = result->err = result->companion.out = result->companion.err = (SandboxOutput){0};
}
