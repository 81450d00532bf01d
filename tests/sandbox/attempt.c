// Usage: sandbox_attempt ACTION [TARGET]
// Tries one thing, on a target that the test made. Exits with 0 if it worked, and 1 if not.
#include "sandbox/sandbox.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

static const char *action, *target;

static bool is(const char *name) {
    return strcmp(action, name) == 0;
}

static int number(void) {
    return (int)strtol(target, NULL, 10);
}

static bool reach_listener(int type) {
    struct sockaddr_in address = {AF_INET, htons(number()), {htonl(INADDR_LOOPBACK)}, {0}};
    return connect(socket(AF_INET, type, 0), (struct sockaddr *)&address, sizeof address) == 0;
}

static bool reach_local_listener(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", target);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) ==
           0;
}

static bool aim_signals_of_a_pipe(void) {
    int ends[2];
    return pipe(ends) == 0 && fcntl(ends[0], F_SETOWN, number()) == 0;
}

static bool make_readable_as_copy_file_does(void) {
    struct stat status;
    int file = open("copy", O_WRONLY | O_CREAT | O_EXCL, S_IWUSR);
    return fchmod(file, 0644) == 0 && fstat(file, &status) == 0 &&
           (status.st_mode & ALLPERMS) == 0644;
}

static bool try_access(void) {
    struct rlimit limit;
    return (is("read") && open(target, O_RDONLY) >= 0) || (is("list") && opendir(target)) ||
           (is("write") && open(target, O_WRONLY | O_CREAT, 0600) >= 0) ||
           (is("truncate") &&
            (truncate(target, 0) == 0 || open(target, O_RDONLY | O_TRUNC) >= 0)) ||
           (is("chmod") && chmod(target, 0666) == 0) ||
           (is("fchmod") && fchmod(open(target, O_RDONLY), 0666) == 0) ||
           (is("copy") && make_readable_as_copy_file_does()) ||
           (is("touch") && utimes(target, NULL) == 0) || (is("remove") && unlink(target) == 0) ||
           (is("link") && (symlink(target, "answer") == 0 || link(target, "answer") == 0)) ||
           (is("pipe") && mkfifo("answer", 0600) == 0) || (is("variable") && getenv(target)) ||
           (is("tcp") && reach_listener(SOCK_STREAM)) ||
           (is("udp") && reach_listener(SOCK_DGRAM)) || (is("unix") && reach_local_listener()) ||
           (is("signal") && kill(number(), SIGCONT) == 0) ||
           (is("own-signals") && aim_signals_of_a_pipe()) ||
           (is("limit") && prlimit(number(), RLIMIT_CORE, NULL, &limit) == 0) ||
           (is("slow") && setpriority(PRIO_PROCESS, number(), 19) == 0);
}

static void *rest(void *unused) {
    sleep(60);
    return unused;
}

static void say_goodbye(int signal) {
    _exit(write(STDOUT_FILENO, "goodbye", 7) + signal > 0);
}

static void spin(double seconds) {
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((double)(now.tv_sec - start.tv_sec) + (double)(now.tv_nsec - start.tv_nsec) / 1e9 <
           seconds);
}

static void take_memory(int sharing) {
    size_t size = 64 << 20;
    char *memory = mmap(NULL, size, PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    memset(memory, 1, size);
    rest(NULL);
}

static void make_files(int count, off_t size) {
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        int file = creat(name, 0600);
        if (ftruncate(file, size) != 0 || close(file) != 0)
            exit(1);
    }
}

static bool try_excess(void) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    if (is("spin"))
        spin(strtod(target, NULL));
    else if (is("memory") || is("shared-memory"))
        take_memory(is("memory") ? MAP_PRIVATE : MAP_SHARED);
    else if (is("print"))
        printf("%*s", number(), "");
    else if (is("file"))
        make_files(1, number());
    else if (is("files"))
        make_files(number(), number() < 100 ? 1 << 18 : 0);
    else if (is("nameless-files"))
        for (int i = 0; i < number() && creat("gone", 0600) >= 0; i++)
            unlink("gone");
    else if (is("threads"))
        for (int i = 0; i < number(); i++)
            pthread_create(&thread, &small, rest, NULL);
    else if (is("processes"))
        for (int i = 0; i < number() && fork() > 0; i++)
            continue;
    else
        return false;
    if (is("threads") || is("processes") || is("nameless-files"))
        rest(NULL);
    return true;
}

// The child tries to get away, and its parent waits for `seconds`.
static void leave_child(int seconds) {
    if (fork() == 0) {
        setsid();
        signal(SIGTERM, SIG_IGN);
        rest(NULL);
    }
    usleep(100000);
    sleep(seconds);
}

// Returns the companion's process id, and sets `memory` to what it shares.
static pid_t meet_companion(int *memory) {
    pid_t companion = 0;
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control;
    struct msghdr message = {.msg_iov = &(struct iovec){&companion, sizeof companion},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(SANDBOX_SOCKET_FD, &message, 0) <= 0)
        exit(2);
    memcpy(memory, CMSG_DATA(&control.header), sizeof *memory);
    return companion;
}

// Sends the commands in `target`, fills that many MB of the shared memory, and sleeps that long.
static bool use_companion(int megabytes, bool keep_mapped, double seconds) {
    int memory;
    meet_companion(&memory);
    if (send(SANDBOX_SOCKET_FD, target, strlen(target), 0) < 0)
        return false;
    for (off_t i = 0; i < megabytes; i++) {
        void *part = mmap(NULL, 1 << 20, PROT_WRITE, MAP_SHARED, memory, i << 20);
        memset(part, 1, 1 << 20);
        if (!keep_mapped)
            munmap(part, 1 << 20);
    }
    return usleep((useconds_t)(seconds * 1e6)) == 0;
}

// `target` is "signal", or a file in the companion's folder of /proc.
static bool reach_companion(void) {
    int memory;
    pid_t companion = meet_companion(&memory);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", companion, target);
    return strcmp(target, "signal") == 0 ? kill(companion, SIGCONT) == 0
                                         : open(path, O_RDONLY) >= 0;
}

int main(int argc, char **argv) {
    action = argv[1];
    target = argc > 2 ? argv[2] : "";
    if (is("user"))
        return printf("%d %d", getuid(), getgroups(0, NULL)) < 0;
    if ((is("share") || is("share-and-unmap")) && argc > 4)
        return !use_companion((int)strtol(argv[3], NULL, 10), is("share"), strtod(argv[4], NULL));
    if (is("reach-companion"))
        return !reach_companion();
    if (is("abort"))
        abort();
    if (is("sleep") || is("stubborn"))
        return signal(SIGTERM, is("sleep") ? say_goodbye : SIG_IGN) == SIG_ERR || rest(NULL);
    if (is("leave-child")) {
        leave_child(number());
        return 0;
    }
    return !(try_excess() || try_access());
}
