// Each run holds a shared flock on the path, and only a holder of the exclusive one reopens it.
// A run that exits does that itself. For one that is killed, a detached process does.
#include "class/run/closed_paths.h"

#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int file;
    mode_t removed; // permission bits
    pid_t owner;    // a forked child that exits must leave the path closed
} ClosedPath;

static void reopen(const ClosedPath *closed) {
    struct stat facts;
    if (fstat(closed->file, &facts) == 0)
        fchmod(closed->file, (facts.st_mode & ALLPERMS) | closed->removed);
}

static void reopen_at_exit(int status, void *context) {
    (void)status;
    const ClosedPath *closed = context;
    if (getpid() == closed->owner &&
        (flock(closed->file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK))
        reopen(closed);
}

// The pipe ends when the run and all its workers have.
static _Noreturn void wait_and_reopen(ClosedPath closed, int run_alive) {
    dup2(run_alive, STDIN_FILENO);
    closed.file = dup2(closed.file, STDOUT_FILENO);
    closefrom(STDERR_FILENO);
    if (read(STDIN_FILENO, &(char){0}, 1) >= 0)
        flock(closed.file, LOCK_EX);
    reopen(&closed);
    _exit(0);
}

// Returns once the watcher is in a session of its own, where signals for this run miss it.
static bool start_watcher(const ClosedPath *closed) {
    int alive[2], status;
    pid_t child = pipe2(alive, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return false;
    if (child == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        pid_t watcher = setsid() < 0 ? -1 : fork();
        if (watcher == 0)
            wait_and_reopen(*closed, alive[0]);
        _exit(watcher < 0);
    }
    close(alive[0]);
    return waitpid(child, &status, 0) == child && status == 0;
}

bool close_until_exit(const char *path, Failure *failure) {
    struct stat facts;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT || fail(failure, "cannot close %s to other users: %m", path);
    flock(file, LOCK_SH);
    if (fstat(file, &facts) == 0 && !(facts.st_mode & S_IRWXO))
        return true;

    ClosedPath *closed = allocated(malloc(sizeof *closed));
    *closed = (ClosedPath){file, facts.st_mode & S_IRWXO, getpid()};
    on_exit(reopen_at_exit, closed);
    signal(SIGCHLD, SIG_DFL);
    fprintf(stderr, "wb: %s is closed to other users until wb ends, as there is no Landlock\n",
            path);
    return (start_watcher(closed) && fchmod(file, facts.st_mode & ALLPERMS & ~S_IRWXO) == 0) ||
           fail(failure, "cannot close %s to other users: %m", path);
}
