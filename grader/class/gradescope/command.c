// `wb gradescope`
#include "class/gradescope/gradescope.h"
#include "class/run/examiner.h"
#include "class/store/seeds.h"
#include "commands/commands.h"
#include "commands/options.h"

#include <stdio.h>
#include <stdlib.h>

static const char ABOUT[] =
    "Writes the zip to upload under Configure Autograder. It holds wb's source and the\n"
    "files that the assignment names, but for its solution and mistakes. It needs no GPU, and\n"
    "draws fresh data for each submission.";

// Students submit many times and see their inputs, so data that stayed the same could be replayed.
static bool prepare(Examiner *examiner, const char *submission, Failure *failure) {
    uint64_t seed;
    const char *secrets[] = {submission, NULL};
    return seed_draw(&seed, failure) && examiner_choose_mode(examiner, true, failure) &&
           examiner_open_workspace(examiner, failure) &&
           examiner_use_datasets(examiner, 0, seed, failure) &&
           examiner_find_machine(examiner, DEVICE_AUTO, failure) &&
           examiner_get_ready(examiner, secrets, failure) &&
           (!examiner->machine.on_gpu || examiner_try_gpu(examiner, failure));
}

// NULL where the machine failed.
static Record *test_upload(const Assignment *assignment, const char *wanted_file,
                           const char *submission, Failure *failure) {
    OWNED char *path = realpath(submission, NULL);
    if (!path) {
        fail(failure, "cannot read %s: %m", submission);
        return NULL;
    }
    OWNED_EXAMINER examiner = {.assignment = assignment, .wanted_file = wanted_file};
    if (!prepare(&examiner, path, failure))
        return NULL;
    OWNED_UPLOADS files = uploads_select_folder(path);
    return examiner_test(&examiner, &files, failure);
}

static bool grade_upload(const Assignment *assignment, const char *wanted_file, const char *root,
                         Failure *failure) {
    OWNED char *submission = path_join(root, "submission");
    OWNED char *folder = path_join(root, "results");
    OWNED char *path = path_join(folder, "results.json");
    OWNED_RECORD *record = test_upload(assignment, wanted_file, submission, failure);
    OWNED_JSON *results = gradescope_results(record);
    return folder_make(folder, failure) && json_write(path, results, failure) && record;
}

int command_gradescope(int argc, char **argv) {
    const char *name, *out = NULL, *file = NULL, *include = NULL, *root = NULL;
    const Option options[] = {
        {"--out", "ZIP", "where to write it (default: ASSIGNMENT-autograder.zip)", &out},
        {"--file", "NAME", "the file to grade, where a student has several", &file},
        {"--include", "PATHS", "what else the generator needs, with commas between", &include},
        {"--run", "DIR", "grade DIR/submission into DIR/results, as the zip does", &root},
        {0},
    };
    options_parse(&(Usage){.synopsis = "gradescope ASSIGNMENT",
                           .about = ABOUT,
                           .options = options,
                           .least = 1,
                           .most = 1,
                           .operands = &name},
                  argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT assignment = {0};
    if (!assignment_load(name, &assignment, &failure))
        return report_failure(&failure);
    if (root)
        return grade_upload(&assignment, file, root, &failure) ? 0 : report_failure(&failure);
    OWNED char *path = out ? text_copy(out) : text_format("%s-autograder.zip", assignment.name);
    if (!gradescope_write_zip(&assignment, file, include, path, &failure))
        return report_failure(&failure);
    printf("Wrote %s. In Gradescope, set the autograder's points to %g and upload it.\n", path,
           assignment.max_score);
    return 0;
}
