// Usage: sandbox_driver open|other-user|confined|gpu SECONDS READABLE PROGRAM [ARGUMENTS]
// Runs it under small limits, then prints how it ended and what it printed. A hindrance, and
// the output of the companion that $COMPANION names, follow on lines of their own.
#include "sandbox/sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const ENDS[] = {"failed", "exited", "signaled", "time",
                                   "memory", "output", "file",     "tasks"};

static SandboxMode mode_named(const char *name) {
    if (strcmp(name, "open") == 0)
        return SANDBOX_OPEN;
    return strcmp(name, "other-user") == 0 ? SANDBOX_OTHER_USER : SANDBOX_CONFINED;
}

int main(int argc, char **argv) {
    if (argc < 5)
        return 2;
    SandboxJob job = {
        .argv = (const char *const *)argv + 4,
        .environment = (const char *[]){"GIVEN=1", NULL},
        .input = "typed\n",
        .mode = mode_named(argv[1]),
        .gpu = strcmp(argv[1], "gpu") == 0,
        .readable = (const char *[]){argv[3], NULL},
        .limits = {strtod(argv[2], NULL), 32 << 20, 1 << 16, 1 << 20, 16},
    };
    if (sandbox_unavailable(job.mode)) {
        printf("unavailable 0\n%s", sandbox_unavailable(job.mode));
        return 0;
    }
    char *folder = sandbox_make_folder();
    job.folder = folder;
    const char *companion[] = {getenv("COMPANION"), folder, NULL};
    job.companion = companion[0] ? companion : NULL;
    SandboxResult result = sandbox_run(&job);
    printf("%s %d\n%s%s%s", ENDS[result.end], result.code, result.failure, result.out.text,
           result.err.text);
    if (result.hindrance != SANDBOX_UNHINDERED)
        printf("\n%s: %s", result.hindrance == SANDBOX_REFUSED_CALL ? "refused" : "capped",
               result.hindrance_cause);
    if (job.companion)
        printf("\ncompanion %s: %s", result.companion.succeeded ? "succeeded" : "failed",
               result.companion.out.text);
    sandbox_result_free(&result);
    bool removed = sandbox_remove_folder(folder);
    free(folder);
    return !removed;
}
