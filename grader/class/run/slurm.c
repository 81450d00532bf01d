#include "class/run/slurm.h"

#include "sandbox/sandbox.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *script(const SlurmClass *class, const char *directives, const char *more_arguments) {
    OWNED_STRINGS words = {0};
    for (size_t i = 0; i < class->command->count; i++) {
        OWNED char *word = text_shell_word(class->command->items[i]);
        strings_add(&words, "%s", word);
    }
    OWNED char *command = strings_join(&words, " ");
    return text_format("#!/bin/sh\n#SBATCH %s\n%s%s\nexec %s%s\n", directives,
                       class->options ? "#SBATCH " : "", class->options ? class->options : "",
                       command, more_arguments);
}

// sbatch reads a % in the folder's path as a pattern too.
static char *log_option(const char *logs, const char *pattern) {
    OWNED char *escaped = allocated(calloc(2 * strlen(logs) + 1, 1));
    for (char *end = escaped; *logs; *end++ = *logs++)
        if (*logs == '%')
            *end++ = '%';
    return text_format("--output=%s/%s.log", escaped, pattern);
}

static bool submit(const char *text, const char *logs, const char *log_pattern, long *id,
                   Failure *failure) {
    OWNED char *output = log_option(logs, log_pattern);
    const char *argv[] = {"sbatch", "--parsable", output, NULL};
    SandboxResult result = sandbox_run(&(SandboxJob){.argv = argv, .input = text});
    *id = strtol(result.out.text, NULL, 10);
    bool submitted = (result.end == SANDBOX_EXITED && result.code == 0 && *id > 0) ||
                     fail(failure, "Slurm took no job: %s%s", result.failure, result.err.text);
    sandbox_result_free(&result);
    return submitted;
}

bool slurm_submit(const SlurmClass *class, Failure *failure) {
    long array_id, merge_id;
    OWNED char *logs = path_join(class->folder, "slurm");
    OWNED char *array_directives =
        text_format("--job-name=wb-grade --array=0-%zu", class->tasks - 1);
    // The total is spelled out, since Slurm's own count changes when some tasks are run again.
    OWNED char *shard = text_format(" --shard \"$SLURM_ARRAY_TASK_ID/%zu\"", class->tasks);
    OWNED char *array = script(class, array_directives, shard);
    if (!folder_make(logs, failure) || !submit(array, logs, "%A_%a", &array_id, failure))
        return false;
    OWNED char *merge_directives =
        text_format("--job-name=wb-merge --dependency=afterany:%ld", array_id);
    OWNED char *merge = script(class, merge_directives, "");
    if (!submit(merge, logs, "%j", &merge_id, failure))
        return fail_within(failure, "when array %ld ends, merge by running this without --slurm",
                           array_id);
    printf("Submitted array %ld (%zu tasks) and merge job %ld.\n"
           "The gradebook will be in %s, and the summary in %s/%ld.log.\n",
           array_id, class->tasks, merge_id, class->folder, logs, merge_id);
    return true;
}
