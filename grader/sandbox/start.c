// The program's side of a run: everything between fork and exec.
#include "internal.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPARE_TASKS = 1024, MOST_OPEN_FILES = 512 };

static bool lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max = value < limit.rlim_max ? value : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

// The supervisor judges the limits. These bound what can happen between two of its looks.
static bool set_backstops(const SandboxJob *job) {
    const SandboxLimits *limits = &job->limits;
    // CUDA cannot start under RLIMIT_AS. RLIMIT_NPROC counts all of a user's tasks.
    return lower_limit(RLIMIT_CORE, 0) &&
           (limits->seconds <= 0 || lower_limit(RLIMIT_CPU, (rlim_t)(2 * limits->seconds) + 10)) &&
           (!limits->memory_bytes || lower_limit(RLIMIT_DATA, 4 * limits->memory_bytes)) &&
           (!limits->file_bytes || lower_limit(RLIMIT_FSIZE, limits->file_bytes)) &&
           (!limits->tasks || lower_limit(RLIMIT_NPROC, sandbox_machine_tasks() + SPARE_TASKS)) &&
           (job->mode == SANDBOX_OPEN || lower_limit(RLIMIT_NOFILE, MOST_OPEN_FILES));
}

// If the machine runs out of memory, the program should die and not the grader.
static void volunteer_for_oom_killer(void) {
    int file = open("/proc/self/oom_score_adj", O_WRONLY);
    if (file >= 0 && write(file, "1000", 4) >= 0)
        close(file);
}

static bool connect_streams(const SandboxRun *run) {
    for (int i = 0; i < 3; i++)
        if (run->streams[i] >= 0 && (dup2(run->streams[i], i) < 0 || fcntl(i, F_SETFD, 0) < 0))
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
static bool can_reach_paths(SandboxRun *run) {
    if (access(run->job->folder, W_OK) < 0)
        return sandbox_fail(run, "let the sandbox's user write in", run->job->folder);
    for (const char *const *path = run->job->readable; path && *path; path++)
        if (access(*path, R_OK) < 0)
            return sandbox_fail(run, "let the sandbox's user read", *path);
    return true;
}

static bool confine(SandboxRun *run) {
    bool landlock = run->job->mode == SANDBOX_CONFINED;
    umask(022);
    volunteer_for_oom_killer();
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return sandbox_fail(run, "give up", "privileges");
    if (landlock && !sandbox_restrict_files(run))
        return false;
    if (run->user && !sandbox_become_user(run->user, landlock))
        return sandbox_fail(run, "become", "another user");
    return can_reach_paths(run);
}

void sandbox_start(SandboxRun *run, pid_t supervisor) {
    const SandboxJob *job = run->job;
    bool open = job->mode == SANDBOX_OPEN;
    if (setpgid(0, 0) < 0 || !connect_streams(run) || !set_backstops(job)) {
        sandbox_fail(run, "set the limits of", job->argv[0]);
        return;
    }
    if (job->folder && chdir(job->folder) < 0) {
        sandbox_fail(run, "enter", job->folder);
        return;
    }
    if (!open && !confine(run))
        return;
    // A change of user clears this, so it comes after.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != supervisor)
        return;
    restore_signals();
    if (!sandbox_set_environment(job) || (!open && !sandbox_restrict_calls(job->gpu))) {
        sandbox_fail(run, "confine", job->argv[0]);
        return;
    }
    execvp(job->argv[0], (char *const *)job->argv);
    sandbox_fail(run, "run", job->argv[0]);
}
