// Starts the real tool, so that the hook does not send it here again.
#include "commands/options.h"
#include "exec/adapter/adapter.h"
#include "exec/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int tool_become(const Tool *tool, const Strings *argv) {
    OWNED char *process = text_format("%d", getpid());
    setenv(EXEC_ADAPTED_VARIABLE, process, true);
    execv(tool->path, argv->items);
    fprintf(stderr, "wb: cannot run %s: %m\n", tool->path);
    return EXIT_TROUBLE;
}

int tool_try(const Tool *tool, const Strings *argv, int errors) {
    pid_t child = fork();
    if (child == 0) {
        dup2(errors, STDERR_FILENO);
        _exit(tool_become(tool, argv));
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        fprintf(stderr, "wb: cannot run %s: %m\n", tool->path);
        return EXIT_TROUBLE;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
