#include "serve/runner.h"

#include "assignment/mark.h"
#include "commands/options.h"
#include "serve/attempts.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char *output_path(const Workspace *workspace, const RunRequest *request,
                         const char *extension, Failure *failure) {
    OWNED char *name = text_format("%s.%s", request->element ? "origin" : "run", extension);
    char *path = attempt_path(workspace, request->attempt, name, failure);
    if (path)
        unlink(path);
    return path;
}

static Strings test_command(const Workspace *workspace, const RunRequest *request,
                            const char *page) {
    Strings words = {0};
    strings_add_all(&words, (const char *[]){"wb", "test", "--stream", "--html", page, NULL});
    if (request->dataset)
        strings_add(&words, "--case=%s", request->dataset);
    if (request->element) {
        strings_add(&words, "--element=%s", request->element);
        strings_add(&words, "--trace");
    }
    strings_add(&words, "%s",
                mark_assignment_name(&workspace->assignment, workspace->assignment_name));
    strings_add(&words, ".");
    return words;
}

static bool redirect(int stream, const char *path, int flags) {
    int file = open(path, flags | O_CLOEXEC, 0666);
    return file >= 0 && dup2(file, stream) == stream;
}

// When `wb test` dies, its sandbox stops the program and its janitor removes the temporary files.
static _Noreturn void become_test(char **words, const char *folder, const char *stream,
                                  const char *errors, pid_t server) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == server && chdir(folder) == 0 &&
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, stream, O_WRONLY | O_CREAT) &&
        redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT))
        execv("/proc/self/exe", words);
    _exit(EXIT_TROUBLE);
}

bool runner_start(Runner *runner, const Workspace *workspace, const RunRequest *request,
                  Failure *failure) {
    runner_stop(runner);
    OWNED char *folder = attempt_path(workspace, request->attempt, "files", failure);
    if (!folder || !is_folder(folder))
        return fail(failure, "There is no attempt %d.", request->attempt);
    OWNED char *stream = output_path(workspace, request, "jsonl", failure);
    OWNED char *errors = output_path(workspace, request, "txt", failure);
    OWNED char *page = output_path(workspace, request, "html", failure);
    if (!stream || !errors || !page)
        return false;
    OWNED_STRINGS words = test_command(workspace, request, page);
    pid_t server = getpid(), process = fork();
    if (process < 0)
        return fail(failure, "cannot start a process: %m");
    if (process == 0)
        become_test(words.items, folder, stream, errors, server);
    *runner = (Runner){process, text_copy(stream)};
    return true;
}

static void forget(Runner *runner) {
    free(runner->stream);
    *runner = (Runner){0};
}

bool runner_is_writing(Runner *runner, const char *stream) {
    if (runner->process && waitpid(runner->process, NULL, WNOHANG) == 0)
        return strcmp(runner->stream, stream) == 0;
    forget(runner);
    return false;
}

void runner_stop(Runner *runner) {
    if (runner->process) {
        kill(runner->process, SIGKILL);
        waitpid(runner->process, NULL, 0);
    }
    forget(runner);
}
