#include "support/janitor.h"

#include "sandbox/sandbox.h"
#include "support/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char *folder;

static pid_t owner; // a forked child that exits must leave the folder alone

static void clean_up(void) {
    if (getpid() == owner)
        folder_discard(&folder);
}

// A compiler that is being stopped can still add files for a moment.
static _Noreturn void wait_and_clean_up(int parent_alive) {
    setsid();
    dup2(parent_alive, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    if (read(STDIN_FILENO, &(char){0}, 1) >= 0)
        for (int tries = 0; tries < 20 && !sandbox_remove_folder(folder); tries++)
            usleep(100000);
    _exit(0);
}

bool janitor_start(Failure *failure) {
    int alive[2];
    if (!(folder = folder_make_temporary(failure)))
        return false;
    owner = getpid();
    atexit(clean_up);
    pid_t janitor = pipe2(alive, O_CLOEXEC) == 0 ? fork() : -1;
    if (janitor < 0)
        return fail(failure, "cannot start a process: %m");
    if (janitor == 0)
        wait_and_clean_up(alive[0]);
    close(alive[0]);
    return setenv("TMPDIR", folder, true) == 0;
}

bool janitor_admit_sandbox(Failure *failure) {
    return chmod(folder, 0711) == 0 || fail(failure, "cannot set up %s: %m", folder);
}
