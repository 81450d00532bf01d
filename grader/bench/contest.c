#include "bench/contest.h"

#include "assignment/sizes.h"
#include "bench/peak.h"
#include "bench/spread.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

typedef struct {
    const Stopwatch *stopwatch;
    Work peak;
    cJSON *programs;     // the record's
    Strings executables; // one for each of them
    int repeat, repeats;
} Contest;

static void show_progress(const char *step, size_t number, size_t count) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, step ? "\r\033[K%s %zu of %zu" : "\r\033[K", step, number, count);
}

static bool still_running(const cJSON *program) {
    return status_named(json_text(program, "status")) == STATUS_PASSED;
}

static bool enter(Contest *contest, const Submission *submission, const char *root,
                  Failure *failure) {
    const TestPlan *plan = &contest->stopwatch->plan;
    OWNED char *folder = text_format("%s/%zu", root, contest->executables.count);
    if (!folder_make(folder, failure))
        return false;
    OWNED_PROGRAM built = compile(plan->machine, submission, plan->confined, folder);
    strings_add(&contest->executables, "%s", built.gpu_exe ? built.gpu_exe : "");

    cJSON *program = json_append_object(contest->programs);
    json_set_text(program, "file", "%s",
                  submission->shown_name ? submission->shown_name : submission->file);
    json_set_text(program, "status", "%s",
                  status_name(built.gpu_exe ? STATUS_PASSED : built.status));
    json_set_text(program, "message", "%s", built.gpu_exe ? "" : built.message);
    json_set_text(program, "output", "%s", built.gpu_exe || !built.output ? "" : built.output);
    json_set(program, "cases", allocated(cJSON_CreateArray()));
    return true;
}

static cJSON *case_of(cJSON *program, const Dataset *dataset) {
    cJSON *result, *cases = json_get(program, "cases");
    cJSON_ArrayForEach (result, cases) {
        if (strcmp(json_text(result, "name"), dataset->name) == 0)
            return result;
    }
    result = json_append_object(cases);
    json_set_text(result, "name", "%s", dataset->name);
    json_set_text(result, "label", "%s", json_text(dataset->details, "label"));
    json_set(result, "runs", allocated(cJSON_CreateArray()));
    return result;
}

// One bad run forfeits all of a program's times.
static void forfeit(const Contest *contest, cJSON *program, Status status, const cJSON *run) {
    json_set_text(program, "status", "%s", status_name(status));
    json_set_text(program, "message", "Repeat %d: %s", contest->repeat, json_text(run, "message"));
    json_set_text(program, "output", "%s", json_text(run, "output"));
    json_set(program, "cases", allocated(cJSON_CreateArray()));
}

static void take_turn(const Contest *contest, cJSON *program, const char *executable,
                      const Dataset *dataset, Work work) {
    OWNED_JSON *run = allocated(cJSON_CreateObject());
    Status status = stopwatch_time(contest->stopwatch, executable, dataset, run);
    if (status == STATUS_PASSED)
        status = peak_compare(contest->peak, work, run);
    if (status != STATUS_PASSED) {
        forfeit(contest, program, status, run);
        return;
    }
    cJSON_DeleteItemFromObject(run, "output");
    cJSON_DeleteItemFromObject(run, "message");
    cJSON *result = case_of(program, dataset);
    cJSON_AddItemToArray(json_get(result, "runs"), allocated(cJSON_Duplicate(run, true)));
    spread_summarize(result);
}

static bool run_dataset(const Contest *contest, const Dataset *dataset, Failure *failure) {
    const Assignment *assignment = contest->stopwatch->plan.assignment;
    OWNED_JSON *sizes = dataset_sizes(assignment, dataset, failure);
    if (!sizes)
        return false;
    Work work = {dataset_work(assignment, sizes, "bytes"),
                 dataset_work(assignment, sizes, "flops")};
    size_t index = 0, count = contest->executables.count;
    cJSON *program;
    cJSON_ArrayForEach (program, contest->programs) {
        show_progress("Timing run", (contest->repeat - 1) * count + index + 1,
                      contest->repeats * count);
        if (still_running(program))
            take_turn(contest, program, contest->executables.items[index], dataset, work);
        index++;
    }
    return true;
}

// The seed is kept nowhere, so no program can have met these datasets before.
static bool run_repeat(const Contest *contest, Failure *failure) {
    const Assignment *assignment = contest->stopwatch->plan.assignment;
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        return fail(failure, "cannot draw a random seed: %m");
    TEMPORARY char *folder = folder_make_temporary(failure);
    OWNED_DATASETS datasets = {0};
    bool going = folder && datasets_generate(assignment, seed, true, folder, failure) &&
                 datasets_open(assignment, folder, &datasets, failure);
    for (size_t i = 0; going && i < datasets.count; i++)
        going = run_dataset(contest, &datasets.items[i], failure);
    return going;
}

static bool anyone_running(const Contest *contest) {
    const cJSON *program;
    cJSON_ArrayForEach (program, contest->programs) {
        if (still_running(program))
            return true;
    }
    return false;
}

static bool compete(Contest *contest, const Submission *submissions, size_t count,
                    Failure *failure) {
    TEMPORARY char *builds = folder_make_temporary(failure);
    bool going = builds;
    for (size_t i = 0; going && i < count; i++) {
        show_progress("Compiling program", i + 1, count);
        going = enter(contest, &submissions[i], builds, failure);
    }
    if (going && anyone_running(contest))
        going = peak_measure(contest->stopwatch, &contest->peak, failure);
    while (going && anyone_running(contest) && ++contest->repeat <= contest->repeats)
        going = run_repeat(contest, failure);
    show_progress(NULL, 0, 0);
    return going;
}

static cJSON *make_record(const Contest *contest) {
    const TestPlan *plan = &contest->stopwatch->plan;
    cJSON *record = allocated(cJSON_CreateObject());
    json_set_number(record, "format", 1);
    json_set_text(record, "assignment", "%s", plan->assignment->name);
    json_set_text(record, "device_name", "%s", plan->machine->device_name);
    json_set_number(record, "repeats", contest->repeats);
    if (contest->peak.bytes > 0)
        json_set_number(record, "copy_gb_per_second", contest->peak.bytes / 1e9);
    if (contest->peak.flops > 0)
        json_set_number(record, "cublas_gflop_per_second", contest->peak.flops / 1e9);
    json_set(record, "programs", contest->programs);
    return record;
}

cJSON *contest_run(const TestPlan *plan, const Submission *submissions, size_t count, int repeats,
                   Failure *failure) {
    OWNED_STOPWATCH stopwatch = {0};
    if (!stopwatch_open(plan, &stopwatch, failure))
        return NULL;
    Contest contest = {&stopwatch, .programs = allocated(cJSON_CreateArray()), .repeats = repeats};
    bool finished = compete(&contest, submissions, count, failure);
    strings_free(&contest.executables);
    if (finished)
        return make_record(&contest);
    cJSON_Delete(contest.programs);
    return NULL;
}
