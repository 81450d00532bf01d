#include "bench/contest.h"

#include "assignment/sizes.h"
#include "bench/peak.h"
#include "bench/spread.h"
#include "present/console.h"
#include "support/files.h"

#include <stdlib.h>
#include <sys/random.h>

typedef struct {
    const Stopwatch *stopwatch;
    Work peak;
    cJSON *programs; // the record's
    Program *builds; // one for each of them
    size_t count;
    int repeat, repeats;
} Contest;

static bool still_running(const cJSON *program) {
    return status_named(json_text(program, "status")) == STATUS_PASSED;
}

static void enter(Contest *contest, const Submission *submission, Program *built) {
    const TestPlan *plan = &contest->stopwatch->plan;
    *built = compile(plan->machine, submission, plan->mode);
    cJSON *program = json_append_object(contest->programs);
    json_set_text(program, "file", "%s", built->file);
    // What only the virtual GPU lacks does not matter here.
    json_set_text(program, "status", "%s",
                  status_name(built->gpu_exe ? STATUS_PASSED : built->status));
    json_set_text(program, "message", "%s", built->gpu_exe ? "" : built->message);
    json_set_text(program, "output", "%s", built->gpu_exe ? "" : built->output);
    json_set(program, "cases", allocated(cJSON_CreateArray()));
}

static cJSON *case_of(cJSON *program, const Dataset *dataset) {
    cJSON *result, *cases = json_get(program, "cases");
    cJSON_ArrayForEach (result, cases) {
        if (json_is(result, "name", dataset->name))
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

static void take_turn(const Contest *contest, cJSON *program, const Program *built,
                      const Dataset *dataset, const cJSON *sizes) {
    const Assignment *assignment = contest->stopwatch->plan.assignment;
    Work work = {dataset_work(assignment, sizes, "bytes"),
                 dataset_work(assignment, sizes, "flops")};
    OWNED_JSON *run = allocated(cJSON_CreateObject());
    Status status =
        stopwatch_time(contest->stopwatch, built, dataset, (size_t)dataset_values(sizes), run);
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
    OWNED_JSON *sizes = dataset_sizes(contest->stopwatch->plan.assignment, dataset, failure);
    for (size_t i = 0; sizes && i < contest->count; i++) {
        cJSON *program = cJSON_GetArrayItem(contest->programs, (int)i);
        console_progress("Timing run %zu of %zu", (contest->repeat - 1) * contest->count + i + 1,
                         contest->repeats * contest->count);
        if (still_running(program))
            take_turn(contest, program, &contest->builds[i], dataset, sizes);
    }
    return sizes != NULL;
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

static bool compete(Contest *contest, const Submission *submissions, Failure *failure) {
    for (size_t i = 0; i < contest->count; i++) {
        console_progress("Compiling program %zu of %zu", i + 1, contest->count);
        enter(contest, &submissions[i], &contest->builds[i]);
    }
    bool going =
        !anyone_running(contest) || peak_measure(contest->stopwatch, &contest->peak, failure);
    while (going && anyone_running(contest) && ++contest->repeat <= contest->repeats)
        going = run_repeat(contest, failure);
    console_progress_clear();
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
    if (!plan->assignment->wants_answer) {
        fail(failure, "%s has no answer to compute, so there is nothing to time",
             plan->assignment->name);
        return NULL;
    }
    OWNED_STOPWATCH stopwatch = {0};
    if (!stopwatch_open(plan, &stopwatch, failure))
        return NULL;
    OWNED Program *builds = allocated(calloc(count + 1, sizeof *builds));
    Contest contest = {.stopwatch = &stopwatch,
                       .programs = allocated(cJSON_CreateArray()),
                       .builds = builds,
                       .count = count,
                       .repeats = repeats};
    bool finished = compete(&contest, submissions, failure);
    for (size_t i = 0; i < count; i++)
        program_free(&builds[i]);
    if (finished)
        return make_record(&contest);
    cJSON_Delete(contest.programs);
    return NULL;
}
