// A compiler or program that meets a full disk, or a machine out of memory, fails as if the fault
// were its own. These facts from the kernel tell such a shortage from the job's own limits.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LEAST_FREE_BYTES = 32 << 20, LEAST_FREE_INODES = 64, STRICT_OVERCOMMIT = 2 };

bool sandbox_disk_has_room(SandboxRun *run) {
    struct statvfs disk;
    if (!run->job->folder || statvfs(run->job->folder, &disk) < 0)
        return true;
    // A file system with no fixed size gives totals of 0.
    bool full = (disk.f_blocks && disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES) ||
                (disk.f_files && disk.f_favail < LEAST_FREE_INODES);
    errno = ENOSPC;
    return !full || sandbox_fail(run, "write in", run->job->folder);
}

// A quota does not show in statvfs.
static void check_quota(SandboxRun *run) {
    int file = open(run->job->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    if ((file < 0 || fallocate(file, 0, 0, LEAST_FREE_BYTES) < 0) && errno == EDQUOT)
        sandbox_fail(run, "write in", run->job->folder);
    if (file >= 0)
        close(file);
}

long long sandbox_oom_kills(void) {
    return sandbox_proc_number("/proc/vmstat", "oom_kill ");
}

static rlim_t hard_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_max : RLIM_INFINITY;
}

static rlim_t uncommitted_memory(void) {
    if (sandbox_proc_number("/proc/sys/vm/overcommit_memory", "") != STRICT_OVERCOMMIT)
        return RLIM_INFINITY;
    long long kilobytes = sandbox_proc_number("/proc/meminfo", "CommitLimit:") -
                          sandbox_proc_number("/proc/meminfo", "Committed_AS:");
    return kilobytes > 0 ? (rlim_t)kilobytes * 1024 : 0;
}

static void note_cap(SandboxRun *run, const char *cause, rlim_t bytes) {
    SandboxResult *result = &run->result;
    size_t promised = run->job->limits.memory_bytes;
    if (bytes >= promised)
        return;
    result->hindrance = SANDBOX_MEMORY_CAPPED;
    snprintf(result->hindrance_cause, sizeof result->hindrance_cause,
             "It may use %zu MB of memory, but %s on this machine leaves it %zu MB.",
             promised >> 20, cause, (size_t)bytes >> 20);
}

void sandbox_note_memory_cap(SandboxRun *run) {
    note_cap(run, "vm.overcommit_memory", uncommitted_memory());
    note_cap(run, "ulimit -d", hard_limit(RLIMIT_DATA));
    note_cap(run, "ulimit -v", hard_limit(RLIMIT_AS));
}

static void fail_with(SandboxRun *run, const char *cause) {
    if (!run->result.failure[0])
        snprintf(run->result.failure, sizeof run->result.failure, "%s %s", run->job->argv[0],
                 cause);
}

static bool died_of(const SandboxChild *child, int signal) {
    return WIFSIGNALED(child->status) && WTERMSIG(child->status) == signal;
}

void sandbox_blame_shortage(SandboxRun *run, long long oom_kills_at_start) {
    const SandboxJob *job = run->job;
    // The victim may have been a child of the program, such as one of nvcc's tools. It may also
    // have been no part of this job, which then only has to be run again.
    if (sandbox_oom_kills() > oom_kills_at_start)
        fail_with(run, "failed while the machine was out of memory");
    // The filter lets no program send SIGKILL.
    if (job->mode != SANDBOX_OPEN && died_of(&run->program, SIGKILL))
        fail_with(run, "was killed from outside; the machine may be out of memory");
    if (died_of(&run->program, SIGXFSZ) && hard_limit(RLIMIT_FSIZE) < job->limits.file_bytes)
        fail_with(run, "wrote a file larger than this machine's ulimit -f");
    if (job->folder && job->limits.file_bytes)
        check_quota(run);
}
