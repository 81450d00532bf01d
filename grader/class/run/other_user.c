#include "class/run/other_user.h"

#include "class/run/closed_paths.h"
#include "sandbox/sandbox.h"
#include "support/files.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool other_user_hide(const Assignment *assignment, const char *const *paths, Failure *failure) {
    const char *answers[] = {assignment->datasets, assignment->solution, assignment->solutions,
                             assignment->mistakes};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (answers[i] && !close_until_exit(answers[i], failure))
            return false;
    for (; *paths; paths++)
        if (!close_until_exit(*paths, failure))
            return false;
    return true;
}

static bool others_can_reach(const char *path) {
    struct stat facts;
    OWNED char *parent = path_folder(path);
    return stat(path, &facts) == 0 && (facts.st_mode & S_IXOTH) &&
           (strcmp(parent, path) == 0 || others_can_reach(parent));
}

// Replaces `folder` by a copy of its `parts`, a shell pattern.
static bool mirror(char folder[PATH_MAX], const char *parts, Failure *failure) {
    OWNED char *copy = folder_make_temporary(failure);
    if (!copy)
        return false;
    const char *script = "cp -RL $1 \"$2\" && chmod -R a+rX \"$2\"";
    const char *argv[] = {"sh", "-c", script, "sh", parts, copy, NULL};
    SandboxResult result = sandbox_run(&(SandboxJob){.argv = argv, .folder = folder});
    bool copied = (result.end == SANDBOX_EXITED && result.code == 0) ||
                  fail(failure, "cannot copy %s for the sandbox's user: %s%s", folder,
                       result.failure, result.err.text);
    sandbox_result_free(&result);
    snprintf(folder, PATH_MAX, "%s", copy);
    return copied;
}

bool other_user_mirror_tools(Machine *machine, Failure *failure) {
    OWNED char *libraries = path_join(machine->tree, "lib");
    return (others_can_reach(libraries) || mirror(machine->tree, "include lib libexec", failure)) &&
           (others_can_reach(machine->toolkit) || mirror(machine->toolkit, "*", failure));
}
