// Which system calls a confined program can make. Any other fails with ENOSYS, so a call that a
// later kernel adds is closed from the start. Among the missing: sockets, chmod, chown, utimes,
// extended attributes, links, truncate, setsid, ptrace, System V IPC, keys, inotify and io_uring.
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
#include <unistd.h>

static const char FREE_CALLS[] =
    // Files. Landlock, or the user's permissions, decide which.
    "read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range creat dup "
    "dup2 dup3 pipe pipe2 stat fstat lstat newfstatat statx statfs fstatfs access faccessat "
    "faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir "
    "unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync fadvise64 umask sendfile "
    // Memory.
    "brk mmap munmap mremap mprotect madvise msync mincore mlock munlock membarrier mbind "
    "get_mempolicy set_mempolicy "
    // Itself and its children.
    "execve fork vfork exit exit_group wait4 waitid arch_prctl set_tid_address set_robust_list "
    "rseq futex sched_yield sched_getaffinity sched_getparam sched_getscheduler "
    "sched_get_priority_min sched_get_priority_max getpriority getcpu getpid getppid gettid "
    "getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups getrlimit getrusage "
    "times uname sysinfo getrandom "
    // Time, waiting and its own signals.
    "time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep pause alarm getitimer "
    "setitimer timer_create timer_settime timer_gettime timer_delete timerfd_create "
    "timerfd_settime poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait "
    "epoll_pwait eventfd eventfd2 rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending "
    "rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall";

// CUDA listens on a local socket as it starts. Without connect, accept or send, it reaches nobody.
static const char GPU_CALLS[] = "bind listen getsockname getsockopt setsockopt shutdown";

// NVIDIA's driver, its unified memory driver, and WSL2's.
static const int GPU_IOCTL_TYPES[] = {'F', 0, 'G'};

static const int FCNTL_COMMANDS[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL};
static const int PRCTL_OPTIONS[] = {PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ};
static const int IOCTL_REQUESTS[] = {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX};

#define COUNT(array) (sizeof(array) / sizeof *(array))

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
static void allow_opening(Filter *filter, const char *name, unsigned flags) {
    allow_if(filter, name, has_bits(flags, O_TRUNC, 0));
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

bool sandbox_restrict_calls(bool gpu) {
    Filter filter = {seccomp_init(SCMP_ACT_ERRNO(ENOSYS)), 0};
    if (!filter.context)
        return false;
    allow_all(&filter, FREE_CALLS);
    allow_opening(&filter, "open", 1);
    allow_opening(&filter, "openat", 2);
    allow_values(&filter, "fcntl", 1, FCNTL_COMMANDS, COUNT(FCNTL_COMMANDS));
    allow_values(&filter, "ioctl", 1, IOCTL_REQUESTS, COUNT(IOCTL_REQUESTS));
    // It could fill the disk between two looks of the supervisor. On this error, libc writes
    // instead.
    if (!filter.error)
        filter.error =
            -seccomp_rule_add(filter.context, SCMP_ACT_ERRNO(EOPNOTSUPP), SCMP_SYS(fallocate), 0);
    allow_acting_on_itself(&filter);
    if (gpu)
        allow_gpu(&filter);
    int error = filter.error ? filter.error : -seccomp_load(filter.context);
    seccomp_release(filter.context);
    errno = error;
    return !error;
}
