// The process that watches one program, and outlives a killed caller long enough to end it.
#include "internal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

static const double TICK_SECONDS = 0.025;
static const double GRACE_SECONDS = 0.5;
// Waiting for a CPU costs a little, so that work which escapes the CPU count ends too.
static const double BUSY_TICK_SHARE = 0.02;
enum { MOST_NEW_FILES = 1000, MOST_NAMELESS_FILES = 8, LEAST_FREE_BYTES = 32 << 20 };

typedef struct {
    SandboxRun *run;
    pid_t program;
    bool ended, cancelled;
    int status;
    unsigned ticks;
    double waited_seconds;
    SandboxFolderSize folder_at_start;
} Watch;

static sigset_t awaited_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    return signals;
}

// The caller's locks and results must reach neither us nor the program.
static bool close_other_files(SandboxRun *run) {
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return sandbox_fail(run, "read", "/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(files));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (file > 2 && file != dirfd(files) && file != run->streams[0] &&
            file != run->streams[1] && file != run->streams[2])
            close(file);
    }
    closedir(files);
    return true;
}

// Not by setsid, which starts a new scheduling group and so undoes the caller's `nice`.
static void leave_terminal(void) {
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK);
    if (terminal >= 0) {
        ioctl(terminal, TIOCNOTTY);
        close(terminal);
    }
}

// With its own group and name, it survives a kill of the caller's group, or of every "wb".
static bool detach(SandboxRun *run, pid_t caller) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    leave_terminal();
    // Older gVisor lacks this. Only an open job's children can leave the group, and so need it.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (setpgid(0, 0) < 0 || prctl(PR_SET_NAME, "sandbox") < 0 ||
        prctl(PR_SET_PDEATHSIG, SIGTERM) < 0)
        return sandbox_fail(run, "set up", "the supervisor");
    return getppid() == caller && close_other_files(run);
}

static bool prepare_user(SandboxRun *run) {
    if (run->job->mode == SANDBOX_OPEN || geteuid() != 0)
        return true;
    run->user = sandbox_claim_user();
    if (!run->user)
        return sandbox_fail(run, "reserve a user in", "/run/wb-users.lock");
    return sandbox_give_folder(run->job->folder, run->user) ||
           sandbox_fail(run, "hand over", run->job->folder);
}

// A compiler or program that meets a full disk fails as if the fault were its own.
static bool disk_has_room(SandboxRun *run) {
    struct statvfs disk;
    if (!run->job->folder || statvfs(run->job->folder, &disk) < 0 || !disk.f_blocks)
        return true;
    errno = ENOSPC;
    return disk.f_bavail * disk.f_frsize >= LEAST_FREE_BYTES ||
           sandbox_fail(run, "write in", run->job->folder);
}

static double reaped_cpu_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static size_t output_size(const SandboxRun *run) {
    size_t size = 0;
    struct stat status;
    for (int i = 1; i < 3; i++)
        if (run->streams[i] >= 0 && fstat(run->streams[i], &status) == 0)
            size += (size_t)status.st_size;
    return size;
}

static bool wrote_too_much(const Watch *watch) {
    const SandboxJob *job = watch->run->job;
    if (!job->limits.file_bytes || !job->folder)
        return false;
    // This look costs more than the others, so it is rarer.
    if (watch->ticks % 8 == 0 &&
        sandbox_nameless_files(watch->program, job->folder) > MOST_NAMELESS_FILES)
        return true;
    SandboxFolderSize size = sandbox_folder_size(job->folder);
    return size.bytes >= watch->folder_at_start.bytes + job->limits.file_bytes ||
           size.entries > watch->folder_at_start.entries + MOST_NEW_FILES;
}

// SANDBOX_EXITED when it is within every limit.
static SandboxEnd limit_passed(const Watch *watch, SandboxUsage usage) {
    const SandboxLimits *limits = &watch->run->job->limits;
    if (limits->tasks && usage.tasks > limits->tasks)
        return SANDBOX_TASK_LIMIT;
    if (limits->memory_bytes && usage.memory_bytes > limits->memory_bytes)
        return SANDBOX_MEMORY_LIMIT;
    if (limits->output_bytes && output_size(watch->run) > limits->output_bytes)
        return SANDBOX_OUTPUT_LIMIT;
    if (wrote_too_much(watch))
        return SANDBOX_FILE_LIMIT;
    double seconds = usage.cpu_seconds + reaped_cpu_seconds() + watch->waited_seconds;
    return limits->seconds > 0 && seconds > limits->seconds ? SANDBOX_TIME_LIMIT : SANDBOX_EXITED;
}

static void reap(Watch *watch) {
    int status;
    for (pid_t child; !watch->ended && (child = waitpid(-1, &status, WNOHANG)) > 0;)
        if (child == watch->program) {
            watch->ended = true;
            watch->status = status;
        }
}

// Waits a tick, or until something happens, and charges the program for it.
static SandboxUsage tick(Watch *watch) {
    sigset_t signals = awaited_signals();
    int signal = sigtimedwait(&signals, NULL, &(struct timespec){0, (long)(TICK_SECONDS * 1e9)});
    watch->ticks++;
    watch->cancelled |= signal == SIGTERM;
    reap(watch);
    if (watch->ended)
        return (SandboxUsage){0};
    SandboxUsage usage = sandbox_group_usage(watch->program);
    watch->waited_seconds += TICK_SECONDS * (usage.busy || signal > 0 ? BUSY_TICK_SHARE : 1);
    return usage;
}

// Lets it write its report. On a busy machine that takes longer, so this too is charged time.
static void ask_to_stop(Watch *watch, SandboxUsage usage) {
    kill(watch->program, SIGTERM);
    double deadline = usage.cpu_seconds + watch->waited_seconds + GRACE_SECONDS;
    for (int ticks = 0; ticks < 200 && !watch->ended; ticks++)
        if (tick(watch).cpu_seconds + watch->waited_seconds > deadline)
            break;
}

static SandboxEnd watch_program(Watch *watch) {
    while (!watch->ended && !watch->cancelled) {
        SandboxUsage usage = tick(watch);
        SandboxEnd end = limit_passed(watch, usage);
        if (end == SANDBOX_EXITED)
            continue;
        // Past any other limit, each further moment costs the machine.
        if (end == SANDBOX_TIME_LIMIT && !watch->ended)
            ask_to_stop(watch, usage);
        else if (!watch->ended && kill(watch->program, SIGTERM) == 0)
            tick(watch);
        return end;
    }
    if (watch->cancelled && !watch->ended)
        ask_to_stop(watch, sandbox_group_usage(watch->program));
    return watch->cancelled ? SANDBOX_FAILED : SANDBOX_EXITED;
}

static void kill_everything(const Watch *watch) {
    kill(-watch->program, SIGKILL);
    for (pid_t child; (child = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (child == 0) {
            sandbox_kill_children();
            wait(NULL);
        }
}

static SandboxEnd own_end(const Watch *watch) {
    SandboxRun *run = watch->run;
    if (WIFEXITED(watch->status)) {
        run->result.code = WEXITSTATUS(watch->status);
        return SANDBOX_EXITED;
    }
    run->result.code = WTERMSIG(watch->status);
    if (run->result.code == SIGXFSZ)
        return SANDBOX_FILE_LIMIT;
    // The filter lets no program send SIGKILL, so this came from outside.
    if (run->result.code == SIGKILL && run->job->mode != SANDBOX_OPEN && !run->result.failure[0])
        snprintf(run->result.failure, sizeof run->result.failure,
                 "%s was killed from outside; the machine may be out of memory", run->job->argv[0]);
    return SANDBOX_SIGNALED;
}

// Landlock's rule for /proc/self holds only while the kernel keeps that folder cached.
static void pin_proc_folder(pid_t program) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", program);
    (void)open(path, O_PATH);
}

static void run_program(SandboxRun *run) {
    Watch watch = {.run = run};
    if (run->job->folder && run->job->limits.file_bytes)
        watch.folder_at_start = sandbox_folder_size(run->job->folder);
    pid_t supervisor = getpid();
    watch.program = fork();
    if (watch.program == 0) {
        sandbox_start(run, supervisor);
        _exit(127);
    }
    if (watch.program < 0) {
        sandbox_fail(run, "start", run->job->argv[0]);
        return;
    }
    pin_proc_folder(watch.program);
    SandboxEnd end = watch_program(&watch);
    kill_everything(&watch);
    run->result.cpu_seconds = reaped_cpu_seconds();
    if (end == SANDBOX_EXITED)
        end = own_end(&watch);
    if (end == SANDBOX_FILE_LIMIT || disk_has_room(run))
        run->result.end = end;
}

void sandbox_supervise(SandboxRun *run, pid_t caller) {
    if (detach(run, caller) && disk_has_room(run) && prepare_user(run))
        run_program(run);
    // The next program to get this user must find nothing of this one's.
    if (run->user && (chown(run->job->folder, 0, 0) < 0 || chmod(run->job->folder, 0700) < 0))
        sandbox_fail(run, "take back", run->job->folder);
}
