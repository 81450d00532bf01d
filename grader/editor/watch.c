// Files are polled, since inotify sees nothing on NFS, on WSL's Windows drives or in many
// containers.
#include "editor/watch.h"

#include "class/store/fingerprint.h"
#include "commands/options.h"
#include "present/console.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 200000 };

static uint64_t add_file(uint64_t state, const char *path) {
    struct stat facts = {0};
    stat(path, &facts);
    state = fingerprint_text(state, path);
    state = fingerprint_bytes(state, &facts.st_size, sizeof facts.st_size);
    return fingerprint_bytes(state, &facts.st_mtim, sizeof facts.st_mtim);
}

static uint64_t add_code_under(uint64_t state, const char *folder) {
    OWNED_UPLOADS files = uploads_select_folder(folder);
    FOR_EACH (file, files)
        if (upload_is_code(file))
            state = add_file(state, file->path);
    return state;
}

// A file that is named may lie among many others, so only the headers near it are watched.
static uint64_t add_file_and_headers(uint64_t state, const char *path) {
    OWNED char *folder = path_folder(path);
    OWNED_UPLOADS beside = {0};
    uploads_list_folder(folder, folder, &beside, &(Failure){0});
    FOR_EACH (file, beside)
        if (file->kind == UPLOAD_HEADER)
            state = add_file(state, file->path);
    OWNED char *headers = path_join(folder, "include");
    return add_file(add_code_under(state, headers), path);
}

static uint64_t state_of(Names paths) {
    uint64_t state = FINGERPRINT_START;
    FOR_EACH (path, paths)
        state =
            is_folder(*path) ? add_code_under(state, *path) : add_file_and_headers(state, *path);
    return state;
}

// An editor may save in several steps, so the files must then stay as they are for a moment.
static uint64_t wait_for_save(Names paths, uint64_t tested, pid_t *test) {
    for (uint64_t before = tested;;) {
        usleep(POLL_MICROSECONDS);
        if (*test && waitpid(*test, NULL, WNOHANG) != 0) {
            *test = 0;
            console_print(stderr, STYLE_DIM, "\nWaiting for you to save. Ctrl-C stops.\n");
        }
        uint64_t now = state_of(paths);
        if (now != tested && now == before)
            return now;
        before = now;
    }
}

void watch_and_fork(Names paths) {
    for (uint64_t state = state_of(paths);;) {
        if (isatty(STDOUT_FILENO))
            fputs("\033[H\033[2J", stdout); // clears the screen
        fflush(stdout);
        pid_t test = fork();
        if (test == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            return;
        }
        if (test < 0) {
            perror("wb: cannot start a process");
            exit(EXIT_TROUBLE);
        }
        state = wait_for_save(paths, state, &test);
        if (test) {
            kill(test, SIGKILL);
            waitpid(test, NULL, 0);
        }
    }
}
