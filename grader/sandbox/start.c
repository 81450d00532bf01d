// The side of the program, or of its companion: everything between fork and exec.
#include "internal.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPARE_TASKS = 1024, MOST_OPEN_FILES = 512 };

// To `value`, or to the hard limit where that is lower.
static bool set_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max = value < limit.rlim_max ? value : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

// The supervisor judges the limits. These bound what can happen between two of its looks.
static bool set_backstops(const SandboxJob *job, const SandboxChild *child) {
    const SandboxLimits *limits = &job->limits;
    // The companion's shared memory is a sparse file of any size.
    rlim_t file_bytes = child->is_companion ? RLIM_INFINITY : limits->file_bytes;
    // CUDA cannot start under RLIMIT_AS, so that is as high as we can have it. RLIMIT_NPROC counts
    // all of a user's tasks.
    return set_limit(RLIMIT_CORE, 0) && set_limit(RLIMIT_AS, RLIM_INFINITY) &&
           (limits->seconds <= 0 || set_limit(RLIMIT_CPU, (rlim_t)(2 * limits->seconds) + 10)) &&
           (!limits->memory_bytes || set_limit(RLIMIT_DATA, 4 * limits->memory_bytes)) &&
           (!file_bytes || set_limit(RLIMIT_FSIZE, file_bytes)) &&
           (!limits->tasks || set_limit(RLIMIT_NPROC, sandbox_machine_tasks() + SPARE_TASKS)) &&
           (job->mode == SANDBOX_OPEN || set_limit(RLIMIT_NOFILE, MOST_OPEN_FILES));
}

// If the machine runs out of memory, the program should die and not the grader.
static void volunteer_for_oom_killer(void) {
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0 && write(file, "1000", 4) >= 0)
        close(file);
}

// All move out of the way first, since one file may have the number that another is to get.
static bool place_files(SandboxChild *child) {
    if (child->refusal_channel >= 0)
        child->refusal_channel = fcntl(child->refusal_channel, F_DUPFD_CLOEXEC, MOST_OPEN_FILES);
    for (int i = 0; i < SANDBOX_CHILD_FILES; i++) {
        if (child->files[i] < 0)
            continue;
        child->files[i] = fcntl(child->files[i], F_DUPFD_CLOEXEC, SANDBOX_CHILD_FILES);
        if (child->files[i] < 0)
            return false;
    }
    for (int i = 0; i < SANDBOX_CHILD_FILES; i++)
        if (child->files[i] >= 0 && dup2(child->files[i], i) < 0)
            return false;
    return true;
}

static void restore_signals(void) {
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

// Fails here, as our fault, on what would otherwise look like the student's compile error.
static bool can_reach_paths(SandboxRun *run, const SandboxChild *child) {
    if (!child->is_companion && access(run->job->folder, W_OK) < 0)
        return sandbox_fail(run, "let the sandbox's user write in", run->job->folder);
    for (const char *const *path = run->job->readable; path && *path; path++)
        if (access(*path, R_OK) < 0)
            return sandbox_fail(run, "let the sandbox's user read", *path);
    return true;
}

static bool confine(SandboxRun *run, const SandboxChild *child) {
    bool landlock = run->job->mode == SANDBOX_CONFINED;
    umask(022);
    volunteer_for_oom_killer();
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return sandbox_fail(run, "give up", "privileges");
    if (landlock && !sandbox_restrict_files(run, child))
        return false;
    if (child->user && !sandbox_become_user(child->user, landlock))
        return sandbox_fail(run, "become", "another user");
    return can_reach_paths(run, child);
}

void sandbox_start(SandboxRun *run, SandboxChild child, pid_t supervisor) {
    const SandboxJob *job = run->job;
    bool open = job->mode == SANDBOX_OPEN;
    if (setpgid(0, 0) < 0 || !place_files(&child) || !set_backstops(job, &child)) {
        sandbox_fail(run, "set the limits of", child.argv[0]);
        return;
    }
    // A confined companion must load nothing from where the program can write.
    const char *folder = child.is_companion && !open ? "/" : job->folder;
    if (folder && chdir(folder) < 0) {
        sandbox_fail(run, "enter", folder);
        return;
    }
    if (!open && !confine(run, &child))
        return;
    // A change of user clears this, so it comes after.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != supervisor)
        return;
    restore_signals();
    if (!sandbox_set_environment(job, &child) || (!open && !sandbox_restrict_calls(job, &child))) {
        sandbox_fail(run, "confine", child.argv[0]);
        return;
    }
    execvp(child.argv[0], (char *const *)child.argv);
    sandbox_fail(run, "run", child.argv[0]);
}
