#include "bench/contest.h"

#include "assignment/sizes.h"
#include "bench/peak.h"
#include "present/console.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

typedef struct {
    const Stopwatch *stopwatch;
    Timing *timing;
    Program *builds; // one for each of its programs
    int repeat;      // from 1
} Contest;

static void enter(Contest *contest, const Submission *submission, Program *built) {
    const TestPlan *plan = &contest->stopwatch->plan;
    Arena *arena = &contest->timing->arena;
    *built = compile(plan->machine, submission, plan->mode);
    // What only the virtual GPU lacks does not matter here.
    bool runnable = built->gpu_exe != NULL;
    *LIST_ADD(arena, contest->timing->programs) = (TimedProgram){
        .file = arena_text(arena, "%s", built->file),
        .status = runnable ? STATUS_PASSED : built->status,
        .message = runnable ? "" : arena_text(arena, "%s", built->message),
        .output = runnable ? "" : arena_text(arena, "%s", built->output),
    };
}

static TimedCase *find_or_add_case(TimedProgram *program, const Dataset *dataset, Arena *arena) {
    const char *name = arena_text(arena, "%s", dataset->name);
    FOR_EACH (timed, program->cases)
        if (strcmp(timed->name, name) == 0)
            return timed;
    TimedCase *timed = LIST_ADD(arena, program->cases);
    timed->name = name;
    timed->label = arena_text(arena, "%s", dataset->label);
    return timed;
}

static void take_turn(const Contest *contest, size_t index, const Dataset *dataset,
                      const Sizes *sizes) {
    const Assignment *assignment = contest->stopwatch->plan.assignment;
    Arena *arena = &contest->timing->arena;
    TimedProgram *program = &contest->timing->programs.items[index];
    Workload work = {.bytes = sizes_work(sizes, assignment->work_bytes),
                     .flops = sizes_work(sizes, assignment->work_flops)};
    TimedRun run = stopwatch_time(contest->stopwatch, &contest->builds[index], dataset,
                                  (size_t)sizes_values(sizes), arena);
    if (run.status == STATUS_PASSED)
        peak_compare(contest->timing->peak, work, &run, arena);
    if (run.status == STATUS_PASSED) {
        TimedCase *timed = find_or_add_case(program, dataset, arena);
        *LIST_ADD(arena, timed->runs) = run;
        return;
    }
    // One bad run forfeits all of a program's times.
    *program =
        (TimedProgram){.file = program->file,
                       .status = run.status,
                       .message = arena_text(arena, "Repeat %d: %s", contest->repeat, run.message),
                       .output = run.output};
}

static bool run_dataset(const Contest *contest, const Dataset *dataset, Failure *failure) {
    Sizes sizes;
    if (!dataset_sizes(contest->stopwatch->plan.assignment, dataset, &sizes, failure))
        return false;
    const Timing *timing = contest->timing;
    size_t count = timing->programs.count;
    for (size_t i = 0; i < count; i++) {
        console_progress("Timing run %zu of %zu", (contest->repeat - 1) * count + i + 1,
                         timing->repeats * count);
        if (timing->programs.items[i].status == STATUS_PASSED)
            take_turn(contest, i, dataset, &sizes);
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

static bool anyone_running(const Timing *timing) {
    FOR_EACH (program, timing->programs)
        if (program->status == STATUS_PASSED)
            return true;
    return false;
}

static bool compete(Contest *contest, Failure *failure) {
    Timing *timing = contest->timing;
    if (anyone_running(timing) && !peak_measure(contest->stopwatch, &timing->peak, failure))
        return false;
    for (contest->repeat = 1; contest->repeat <= timing->repeats; contest->repeat++)
        if (anyone_running(timing) && !run_repeat(contest, failure))
            return false;
    return true;
}

bool contest_run(const TestPlan *plan, const Submission *submissions, size_t count, int repeats,
                 Timing *timing, Failure *failure) {
    if (!stopwatch_applies_to(plan->assignment, failure))
        return false;
    OWNED_STOPWATCH stopwatch = {0};
    if (!stopwatch_open(plan, &stopwatch, failure))
        return false;
    timing->assignment = arena_text(&timing->arena, "%s", plan->assignment->name);
    timing->device_name = arena_text(&timing->arena, "%s", plan->machine->device_name);
    timing->repeats = repeats;
    OWNED Program *builds = allocated(calloc(count + 1, sizeof *builds));
    Contest contest = {.stopwatch = &stopwatch, .timing = timing, .builds = builds};
    for (size_t i = 0; i < count; i++) {
        console_progress("Compiling program %zu of %zu", i + 1, count);
        enter(&contest, &submissions[i], &builds[i]);
    }
    bool finished = compete(&contest, failure);
    console_progress_clear();
    for (size_t i = 0; i < count; i++)
        program_free(&builds[i]);
    return finished;
}
