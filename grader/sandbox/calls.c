// Which system calls a confined program can make. Any other fails with ENOSYS, so a call that a
// later kernel adds is closed from the start. Among the missing: sockets, chmod, chown, utimes,
// extended attributes, links, truncate, setsid, ptrace, System V IPC, keys, inotify and io_uring.
// Where the kernel can, it hands those calls to the supervisor, which notes them: see refusals.c.
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static const char FREE_CALLS[] =
    // Files. Landlock, or the user's permissions, decide which.
    "read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range dup "
    "dup2 dup3 pipe pipe2 stat fstat lstat newfstatat statx statfs fstatfs access faccessat "
    "faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir ftruncate fsync "
    "fdatasync sync_file_range fadvise64 readahead umask sendfile copy_file_range splice tee flock "
    "preadv2 pwritev2 "
    // Memory.
    "brk mmap munmap mremap mprotect madvise msync mincore mlock munlock membarrier mbind "
    "get_mempolicy set_mempolicy mlock2 mlockall munlockall "
    // Itself and its children.
    "execve fork vfork exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list "
    "rseq futex sched_yield sched_getaffinity sched_getparam sched_getscheduler "
    "sched_get_priority_min sched_get_priority_max getpriority getcpu getpid getppid gettid "
    "getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups getrlimit getrusage "
    "times uname sysinfo getrandom getpgid getsid sched_getattr sched_rr_get_interval futex_waitv "
    // Time, waiting and its own signals.
    "time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep pause alarm getitimer "
    "setitimer timer_create timer_settime timer_gettime timer_delete timerfd_create "
    "timerfd_settime poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait "
    "epoll_pwait eventfd eventfd2 rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending "
    "rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall signalfd signalfd4 timerfd_gettime "
    "timer_getoverrun epoll_pwait2";

static const char REMOVING_CALLS[] = "rmdir unlink unlinkat rename renameat renameat2";
static const char CREATING_CALLS[] = "creat mkdir mkdirat";

static const char COMPANION_CALLS[] =
    "socketpair sendmsg sendto recvmsg recvfrom shutdown getsockopt setsockopt memfd_create "
    "fallocate";

// CUDA listens on a local socket as it starts. Without connect, accept or send, it reaches nobody.
static const char GPU_CALLS[] = "bind listen getsockname getsockopt setsockopt shutdown";

// NVIDIA's driver, its unified memory driver, and WSL2's.
static const int GPU_IOCTL_TYPES[] = {'F', 0, 'G'};

static const int FCNTL_COMMANDS[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD,  F_GETFL,
                                     F_SETFL, F_GETLK,         F_SETLK, F_SETLKW, F_GET_SEALS};
static const int PRCTL_OPTIONS[] = {PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ};
static const int IOCTL_REQUESTS[] = {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX};

typedef struct {
    scmp_filter_ctx context;
    int error;
} Filter;

static void allow(Filter *filter, const char *name, unsigned count,
                  const struct scmp_arg_cmp *conditions) {
    int number = seccomp_syscall_resolve_name(name);
    // Negative where this processor has no such call.
    if (number >= 0 && !filter->error)
        filter->error =
            -seccomp_rule_add_array(filter->context, SCMP_ACT_ALLOW, number, count, conditions);
}

static void allow_all(Filter *filter, const char *names) {
    for (; *names; names += strspn(names, " ")) {
        char name[32];
        int length = (int)strcspn(names, " ");
        snprintf(name, sizeof name, "%.*s", length, names);
        allow(filter, name, 0, NULL);
        names += length;
    }
}

static struct scmp_arg_cmp has_bits(unsigned argument, unsigned mask, int value) {
    return (struct scmp_arg_cmp){argument, SCMP_CMP_MASKED_EQ, mask, (unsigned)value};
}

// The kernel ignores the upper half of an int argument, so we must too.
static struct scmp_arg_cmp equals(unsigned argument, int value) {
    return has_bits(argument, ~0U, value);
}

static void allow_if(Filter *filter, const char *name, struct scmp_arg_cmp condition) {
    allow(filter, name, 1, &condition);
}

static void allow_values(Filter *filter, const char *name, unsigned argument, const int *values,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        allow_if(filter, name, equals(argument, values[i]));
}

// Before Linux 6.2, Landlock let O_RDONLY | O_TRUNC empty any file that could be read.
static void allow_opening(Filter *filter, const char *name, unsigned flags, bool to_write) {
    allow_if(filter, name, has_bits(flags, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY));
    if (!to_write)
        return;
    allow_if(filter, name, has_bits(flags, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY | O_CREAT));
    allow_if(filter, name, has_bits(flags, O_ACCMODE, O_WRONLY));
    allow_if(filter, name, has_bits(flags, O_ACCMODE, O_RDWR));
}

// Any signal but SIGKILL, by which the supervisor knows a kill from outside.
static void allow_signalling(Filter *filter, const char *name, pid_t target, unsigned signal) {
    const struct scmp_arg_cmp below[] = {equals(0, target), {signal, SCMP_CMP_LT, SIGKILL, 0}};
    allow(filter, name, 2, below);
    for (int number = SIGKILL + 1; number <= 33; number++)
        allow(filter, name, 2, (struct scmp_arg_cmp[]){equals(0, target), equals(signal, number)});
}

static void allow_acting_on_itself(Filter *filter) {
    const int itself[] = {0, getpid()};
    allow_values(filter, "prlimit64", 0, itself, COUNT(itself));
    allow_values(filter, "sched_setaffinity", 0, itself, COUNT(itself));
    allow_values(filter, "prctl", 0, PRCTL_OPTIONS, COUNT(PRCTL_OPTIONS));
    allow_signalling(filter, "kill", getpid(), 1);
    allow_signalling(filter, "tgkill", getpid(), 2);
    unsigned escapes = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT;
    allow_if(filter, "clone", has_bits(0, escapes, 0));
}

static void allow_gpu(Filter *filter) {
    allow_all(filter, GPU_CALLS);
    allow_if(filter, "socket", equals(0, AF_UNIX));
    allow_if(filter, "socketpair", equals(0, AF_UNIX));
    for (size_t i = 0; i < COUNT(GPU_IOCTL_TYPES); i++)
        allow_if(filter, "ioctl", has_bits(1, 0xff00, GPU_IOCTL_TYPES[i] << 8));
}

static void allow_for_companion(Filter *filter) {
    allow_all(filter, COMPANION_CALLS);
    allow_if(filter, "fcntl", equals(1, F_ADD_SEALS));
    allow_if(filter, "prctl", equals(0, PR_SET_DUMPABLE));
}

static void allow_for_program(Filter *filter, const SandboxJob *job, const SandboxChild *child) {
    allow_all(filter, REMOVING_CALLS);
    // std::filesystem::copy_file needs it. A user of its own has no files but the job's.
    if (child->user)
        allow_if(filter, "fchmod", has_bits(1, S_ISUID | S_ISGID, 0));
    // It could fill the disk between two looks of the supervisor. On this error, libc writes
    // instead.
    if (!filter->error)
        filter->error =
            -seccomp_rule_add(filter->context, SCMP_ACT_ERRNO(EOPNOTSUPP), SCMP_SYS(fallocate), 0);
    if (job->companion) {
        allow_all(filter, "recvmsg recvfrom shutdown");
        // With no address, it reaches only the socket's other end.
        allow_if(filter, "sendto", (struct scmp_arg_cmp){4, SCMP_CMP_EQ, 0, 0});
    }
    if (job->gpu)
        allow_gpu(filter);
}

// With `notify`, the calls that are not allowed go to the supervisor.
static bool load_filter(const SandboxJob *job, const SandboxChild *child, bool notify) {
    Filter filter = {seccomp_init(notify ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(ENOSYS)), 0};
    if (!filter.context)
        return false;
    // Landlock tells nobody what it denies, so the supervisor looks at each write on its way.
    bool writes_freely = !child->is_companion && !(notify && sandbox_watches_writes(job));
    allow_all(&filter, FREE_CALLS);
    allow_opening(&filter, "open", 1, writes_freely);
    allow_opening(&filter, "openat", 2, writes_freely);
    if (writes_freely)
        allow_all(&filter, CREATING_CALLS);
    allow_values(&filter, "fcntl", 1, FCNTL_COMMANDS, COUNT(FCNTL_COMMANDS));
    allow_values(&filter, "ioctl", 1, IOCTL_REQUESTS, COUNT(IOCTL_REQUESTS));
    allow_acting_on_itself(&filter);
    if (child->is_companion)
        allow_for_companion(&filter);
    else
        allow_for_program(&filter, job, child);
    // The channel closes at exec, and its number is past the program's limit of open files.
    if (notify)
        allow_if(&filter, "sendmsg", equals(0, child->refusal_channel));
    int error = filter.error ? filter.error : -seccomp_load(filter.context);
    if (!error && notify)
        sandbox_send_listener(child->refusal_channel, seccomp_notify_fd(filter.context));
    seccomp_release(filter.context);
    errno = error;
    return !error;
}

// gVisor has no listeners, and a process can have only one, which WSL2 may have taken.
bool sandbox_restrict_calls(const SandboxJob *job, const SandboxChild *child) {
    return (child->refusal_channel >= 0 && load_filter(job, child, true)) ||
           load_filter(job, child, false);
}
