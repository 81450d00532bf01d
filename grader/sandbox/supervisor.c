// The process that watches one job, and outlives a killed caller long enough to end it.
#include "internal.h"

#include "support/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Each look at a job reads all of /proc.
static const double TICK_SECONDS = 0.025, TOOL_TICK_SECONDS = 0.1;
// How long each may take over its report, once it is asked to stop.
static const double PROGRAM_GRACE_SECONDS = 0.5, COMPANION_GRACE_SECONDS = 2;
// On a machine so busy that a grace takes this many times as long, it is cut short.
enum { LONGEST_GRACE_FACTOR = 10 };

typedef struct {
    SandboxRun *run;
    SandboxMeter meter;
    int signals;  // a signalfd for SIGCHLD and SIGTERM
    int listener; // where the program's filter hands us calls, or -1
    bool cancelled;
} Watch;

static bool is_for_child(const SandboxRun *run, int file) {
    for (int i = 0; i < SANDBOX_CHILD_FILES; i++)
        if (file == run->program.files[i] || file == run->companion.files[i])
            return true;
    return false;
}

// The caller's locks and results must reach neither us nor the program.
static bool close_other_files(SandboxRun *run) {
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return sandbox_fail(run, "read", "/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(files));) {
        int file = (int)strtol(entry->d_name, NULL, 10);
        if (file > STDERR_FILENO && file != dirfd(files) && !is_for_child(run, file))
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

static bool prepare_users(SandboxRun *run) {
    const SandboxJob *job = run->job;
    if (job->mode == SANDBOX_OPEN || geteuid() != 0)
        return true;
    run->program.user = sandbox_claim_user(0);
    if (job->companion)
        run->companion.user = sandbox_claim_user(run->program.user);
    if (!run->program.user || (job->companion && !run->companion.user))
        return sandbox_fail(run, "reserve a user in", "/run/wb-users.lock");
    return sandbox_give_folder(job->folder, run->program.user) ||
           sandbox_fail(run, "hand over", job->folder);
}

// Landlock's rule for /proc/self holds only while the kernel keeps that folder cached.
static void pin_proc_folder(pid_t child) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", child);
    (void)open(path, O_PATH | O_CLOEXEC);
}

static bool start_child(SandboxRun *run, SandboxChild *child) {
    pid_t supervisor = getpid(), pid = fork();
    if (pid == 0) {
        sandbox_start(run, *child, supervisor);
        _exit(127);
    }
    if (pid < 0)
        return sandbox_fail(run, "start", child->argv[0]);
    child->pid = pid;
    child->running = true;
    pin_proc_folder(pid);
    // With a copy here, the other end would never see EOF.
    if (child->files[SANDBOX_SOCKET_FD] >= 0)
        close(child->files[SANDBOX_SOCKET_FD]);
    return true;
}

static bool start_companion(SandboxRun *run) {
    int ends[2], memory = memfd_create("shared", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (memory < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return sandbox_fail(run, "connect", run->job->companion[0]);
    run->program.files[SANDBOX_SOCKET_FD] = ends[0];
    run->companion.files[SANDBOX_SOCKET_FD] = ends[1];
    run->companion.files[SANDBOX_SHARED_MEMORY_FD] = memory;
    return start_child(run, &run->companion);
}

static bool start_program(Watch *watch) {
    SandboxRun *run = watch->run;
    if (run->job->mode == SANDBOX_OPEN)
        return start_child(run, &run->program);
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0)
        return sandbox_fail(run, "connect", run->job->argv[0]);
    run->program.refusal_channel = channel[1];
    bool started = start_child(run, &run->program);
    close(channel[1]);
    watch->listener = sandbox_receive_listener(channel[0]);
    return started;
}

static void note_end(SandboxChild *child, pid_t ended, int status) {
    if (child->running && child->pid == ended) {
        child->running = false;
        child->status = status;
        kill(-child->pid, SIGKILL);
    }
}

static void reap(SandboxRun *run) {
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        note_end(&run->program, ended, status);
        note_end(&run->companion, ended, status);
    }
    // A child that left the program's group would keep the companion from seeing EOF.
    if (!run->program.running && run->companion.running)
        sandbox_kill_children(run->companion.pid);
}

// Answers the program's calls for a tick. Returns false if a signal cuts that short.
static bool wait_a_tick(Watch *watch, double seconds) {
    double deadline = monotonic_seconds() + seconds;
    for (double left; (left = deadline - monotonic_seconds()) > 0;) {
        struct pollfd events[] = {{watch->signals, POLLIN, 0}, {watch->listener, POLLIN, 0}};
        if (ppoll(events, 2, &(struct timespec){0, (long)(left * 1e9)}, NULL) <= 0)
            break;
        if (events[1].revents & POLLIN)
            sandbox_answer_call(watch->run, watch->listener);
        else if (events[1].revents) // nothing is left that could call
            watch->listener = -1;
        struct signalfd_siginfo signal;
        if (events[0].revents && read(watch->signals, &signal, sizeof signal) > 0) {
            watch->cancelled |= signal.ssi_signo == SIGTERM;
            return false;
        }
    }
    return true;
}

static void tick(Watch *watch) {
    const double seconds = watch->run->job->is_tool ? TOOL_TICK_SECONDS : TICK_SECONDS;
    bool whole = wait_a_tick(watch, seconds);
    reap(watch->run);
    sandbox_meter_read(&watch->meter, whole ? seconds : 0);
}

// On a busy machine a report takes longer to write, so the grace too is in charged time.
static void wait_for_end(Watch *watch, const SandboxChild *child, double grace) {
    double deadline = sandbox_meter_seconds(&watch->meter) + grace;
    double last_moment = monotonic_seconds() + LONGEST_GRACE_FACTOR * grace;
    while (child->running && sandbox_meter_seconds(&watch->meter) < deadline &&
           monotonic_seconds() < last_moment)
        tick(watch);
}

static void stop(Watch *watch, double program_grace) {
    const SandboxChild *program = &watch->run->program, *companion = &watch->run->companion;
    if (program->running)
        kill(program->pid, SIGTERM);
    if (companion->running)
        kill(companion->pid, SIGTERM);
    wait_for_end(watch, program, program_grace);
    if (program->running)
        kill(-program->pid, SIGKILL);
    wait_for_end(watch, companion, COMPANION_GRACE_SECONDS);
}

// Returns SANDBOX_EXITED if the job ended by itself, in whatever way.
static SandboxEnd watch_job(Watch *watch) {
    SandboxRun *run = watch->run;
    while (run->program.running || run->companion.running) {
        tick(watch);
        SandboxEnd end = watch->cancelled ? SANDBOX_FAILED : sandbox_limit_passed(&watch->meter);
        // A failing compiler removes its files, so a full disk may not be there to see afterwards.
        if (end == SANDBOX_EXITED && !sandbox_disk_has_room(run))
            end = SANDBOX_FAILED;
        if (end == SANDBOX_EXITED)
            continue;
        // Past any other limit, each further moment costs the machine.
        bool patient = end == SANDBOX_TIME_LIMIT || watch->cancelled;
        stop(watch, patient ? PROGRAM_GRACE_SECONDS : TICK_SECONDS);
        return end;
    }
    return SANDBOX_EXITED;
}

static void kill_everything(const SandboxRun *run) {
    if (run->program.running)
        kill(-run->program.pid, SIGKILL);
    for (pid_t child; (child = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (child == 0) {
            sandbox_kill_children(0);
            wait(NULL);
        }
}

static SandboxEnd own_end(const SandboxChild *program, int *code) {
    if (WIFEXITED(program->status)) {
        *code = WEXITSTATUS(program->status);
        return SANDBOX_EXITED;
    }
    *code = WTERMSIG(program->status);
    return *code == SIGXFSZ ? SANDBOX_FILE_LIMIT : SANDBOX_SIGNALED;
}

static bool succeeded(const SandboxChild *child) {
    return child->pid && !child->running && child->status == 0;
}

static int open_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static void run_job(SandboxRun *run) {
    Watch watch = {
        .run = run, .meter = sandbox_meter_start(run), .signals = open_signals(), .listener = -1};
    long long oom_kills = sandbox_oom_kills();
    sandbox_note_memory_cap(run);
    bool started = (watch.signals >= 0 || sandbox_fail(run, "set up", "the supervisor")) &&
                   (!run->job->companion || start_companion(run)) && start_program(&watch);
    SandboxEnd end = started ? watch_job(&watch) : SANDBOX_FAILED;
    kill_everything(run);
    SandboxResult *result = &run->result;
    result->cpu_seconds = sandbox_reaped_cpu_seconds();
    result->companion.succeeded = succeeded(&run->companion);
    if (end == SANDBOX_EXITED) {
        end = own_end(&run->program, &result->code);
        if (!succeeded(&run->program) || (run->job->companion && !result->companion.succeeded))
            sandbox_blame_shortage(run, oom_kills);
    }
    result->end = end;
}

void sandbox_supervise(SandboxRun *run, pid_t caller) {
    if (detach(run, caller) && sandbox_disk_has_room(run) && prepare_users(run))
        run_job(run);
    // The next program to get this user must find nothing of this one's.
    const char *folder = run->job->folder;
    if (run->program.user && (chown(folder, 0, 0) < 0 || chmod(folder, 0700) < 0))
        sandbox_fail(run, "take back", folder);
}
