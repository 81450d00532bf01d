// Usage: sandbox_companion FOLDER
// Stands in for the virtual GPU. It sends the program its process id and the shared memory, carries
// out the one-letter commands that it gets, and prints them at EOF.
#include "sandbox/sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SHARED_BYTES = 20 << 20 };

static void say_stopped(int signal) {
    (void)signal;
    _exit(write(STDOUT_FILENO, "stopped", 7) < 0);
}

static bool greet(void) {
    pid_t self = getpid();
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &(int){SANDBOX_SHARED_MEMORY_FD}, sizeof(int));
    struct msghdr message = {.msg_iov = &(struct iovec){&self, sizeof self},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    return ftruncate(SANDBOX_SHARED_MEMORY_FD, (off_t)1 << 48) == 0 &&
           fcntl(SANDBOX_SHARED_MEMORY_FD, F_ADD_SEALS, F_SEAL_SHRINK) == 0 &&
           sendmsg(SANDBOX_SOCKET_FD, &message, 0) > 0;
}

static void fill(int flags, int file) {
    memset(mmap(NULL, SHARED_BYTES, PROT_WRITE, flags, file, 0), 1, SHARED_BYTES);
}

int main(int argc, char **argv) {
    signal(SIGTERM, say_stopped);
    if (argc < 2 || !greet())
        return 2;
    for (char command; read(SANDBOX_SOCKET_FD, &command, 1) == 1; putchar(command))
        if (command == 's') {
            fill(MAP_SHARED, SANDBOX_SHARED_MEMORY_FD);
        } else if (command == 'p') {
            fill(MAP_PRIVATE | MAP_ANONYMOUS, -1);
        } else if (command == 'w') {
            printf("%d", chdir(argv[1]) == 0 && creat("note", 0600) >= 0);
        } else if (command == 'u') {
            printf("%d", getuid());
        } else if (command == 'e') {
            fputs(getenv("LD_LIBRARY_PATH") ?: "", stdout);
        } else if (command == 'r') {
            unsigned runs = 0;
            printf("%u", pread(SANDBOX_RUN_COUNT_FD, &runs, sizeof runs, 0) > 0 ? runs : 0);
        } else if (command == 'x') {
            return 3;
        } else if (command == 'l') {
            for (;;)
                getppid();
        }
    usleep(100000); // work that outlasts the program
    return 0;
}
