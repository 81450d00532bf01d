// `wb gradescope`
#include "class/gradescope/gradescope.h"
#include "class/run/examiner.h"
#include "commands/commands.h"
#include "commands/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

static const char ABOUT[] =
    "Writes the zip to upload under Configure Autograder. It holds wb's source and the\n"
    "assignment, without its solution. It needs no GPU, and draws fresh data for each submission.";

// Students submit many times and see their inputs, so data that stayed the same could be replayed.
static bool prepare(Examiner *examiner, const char *submission, Failure *failure) {
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        return fail(failure, "cannot draw a seed: %m");
    return examiner_choose_mode(examiner, true, failure) &&
           examiner_open_workspace(examiner, failure) &&
           examiner_make_datasets(examiner, seed, failure) &&
           examiner_find_machine(examiner, DEVICE_AUTO, failure) &&
           examiner_get_ready(examiner, submission, failure) &&
           (!examiner->machine.on_gpu || examiner_try_gpu(examiner, failure));
}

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
    Upload folder = {.name = "", .path = path, .kind = UPLOAD_FOLDER};
    OWNED_UPLOADS files = uploads_select(&(Uploads){&folder, 1});
    return examiner_test(&examiner, &files);
}

static bool grade_upload(const Assignment *assignment, const char *wanted_file, const char *root,
                         Failure *failure) {
    OWNED char *submission = path_join(root, "submission");
    OWNED char *folder = path_join(root, "results");
    OWNED char *path = path_join(folder, "results.json");
    OWNED_RECORD *record = test_upload(assignment, wanted_file, submission, failure);
    OWNED_JSON *results = gradescope_results(record);
    if (!folder_make(folder, failure) || !json_write(path, results, failure) || !record)
        return false;
    return !record->machine_failed || fail(failure, "%s", record->message);
}

int command_gradescope(int argc, char **argv) {
    const char *name, *out = NULL, *file = NULL, *root = NULL;
    const Option options[] = {
        {"--out", "ZIP", "where to write it (default: ASSIGNMENT-autograder.zip)", &out},
        {"--file", "NAME", "the file to grade, where a student has several", &file},
        {"--run", "DIR", "grade DIR/submission into DIR/results, as the zip does", &root},
        {0},
    };
    options_parse(&(Usage){"gradescope ASSIGNMENT", ABOUT, options, 1, 1, &name, NULL}, argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT assignment = {0};
    if (!assignment_load(name, &assignment, &failure))
        return report_failure(&failure);
    if (root)
        return grade_upload(&assignment, file, root, &failure) ? 0 : report_failure(&failure);
    OWNED char *path = out ? text_copy(out) : text_format("%s-autograder.zip", assignment.name);
    if (!gradescope_write_zip(&assignment, file, path, &failure))
        return report_failure(&failure);
    printf("Wrote %s. In Gradescope, set the autograder's points to %g and upload it.\n", path,
           assignment.max_score);
    return 0;
}
