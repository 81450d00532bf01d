#include "bench/estimate.h"

#include "assignment/sizes.h"
#include "bench/peak.h"
#include "bench/stopwatch.h"
#include "present/console.h"
#include "present/costs.h"
#include "support/files.h"

// Every solution starts at the same size, so that two can be compared and a second run gives the
// same figures. Only one that takes too long there moves on to the next. 0 stands for the ordinary
// datasets, which are the last resort if the generator cannot shrink its large one.
static const int SHRINK_FACTORS[] = {4, 32, 256, 0};
enum { MOST_SECONDS = 10 };

typedef struct {
    const TestPlan *plan;
    const Program *program;
    Timing *timing;
    uint64_t too_many_bytes; // of the latest input that was too large for it
} Estimation;

static TimedRun run_from_estimate(const Checks *checks, Arena *arena) {
    const RunEstimate *estimate = &checks->estimate;
    if (checks->kernels.count == 0 || !estimate->card)
        return (TimedRun){.status = STATUS_RULE_UNMET,
                          .message = "No kernel ran, so there is nothing to time."};
    TimedRun run = {.status = STATUS_PASSED};
    run.figures[FIGURE_KERNEL_MS] = estimate->microseconds_of[WORK_KERNEL] / 1e3;
    run.figures[FIGURE_TO_DEVICE_MS] = estimate->microseconds_of[WORK_TO_DEVICE] / 1e3;
    run.figures[FIGURE_TO_HOST_MS] = estimate->microseconds_of[WORK_TO_HOST] / 1e3;
    run.figures[FIGURE_BUSY_MS] = estimate->microseconds / 1e3;
    FOR_EACH (kernel, checks->kernels)
        *LIST_ADD(arena, run.kernels) =
            (KernelTime){.name = kernel->name,
                         .launches = (int)kernel->counts.of[COUNTER_LAUNCHES],
                         .ms = kernel->estimate.microseconds / 1e3,
                         .estimate = kernel->estimate,
                         .device = kernel->device,
                         .on_device = arena_copy(arena, costs_on_device(checks, kernel).text)};
    return run;
}

static void estimate_dataset(const Estimation *estimation, const Dataset *dataset,
                             const Sizes *sizes, double time_limit) {
    const Assignment *assignment = estimation->plan->assignment;
    Timing *timing = estimation->timing;
    Arena *arena = &timing->arena;
    Launch launch = {.executable = estimation->program->virtual_exe,
                     .time_limit = time_limit,
                     .sources = &estimation->program->sources,
                     .values = (size_t)sizes_values(sizes)};
    OWNED_EXECUTION execution = execute(estimation->plan, dataset, &launch);
    TimedRun run = stopwatch_judge(assignment, dataset, &execution, arena);
    const RunEstimate *estimate = &execution.checks.estimate;
    if (run.status == STATUS_PASSED)
        run = run_from_estimate(&execution.checks, arena);
    if (run.status == STATUS_PASSED) {
        timing->estimate = *estimate;
        timing->peak = (Workload){estimate->dram_gb_per_second * 1e9,
                                  assignment->work_flops ? estimate->gflop_per_second * 1e9 : 0};
        const Workload work = {sizes_work(sizes, assignment->work_bytes),
                               sizes_work(sizes, assignment->work_flops)};
        peak_compare(timing->peak, work, &run, arena);
    }
    TimedProgram *program = &timing->programs.items[0];
    program->status = run.status;
    program->message = run.message ?: "";
    program->output = run.status == STATUS_PASSED ? "" : execution.output;
    if (run.status == STATUS_PASSED) {
        TimedCase *timed = LIST_ADD(arena, program->cases);
        timed->name = arena_text(arena, "%s", dataset->name);
        timed->label = arena_text(arena, "%s", dataset->label);
        *LIST_ADD(arena, timed->runs) = run;
    }
    arena_adopt(arena, &execution.arena);
}

static bool estimate_at_size(Estimation *estimation, int shrink_factor, Failure *failure) {
    const Assignment *assignment = estimation->plan->assignment;
    TEMPORARY char *folder = folder_make_temporary(failure);
    OWNED_DATASETS datasets = {0};
    if (!folder ||
        !datasets_generate_shrunk(assignment, DEFAULT_SEED, shrink_factor, folder, failure) ||
        !datasets_open(assignment, folder, &datasets, failure))
        return false;
    const Dataset *dataset = datasets.largest;
    if (shrink_factor && dataset->input_bytes >= estimation->too_many_bytes)
        return true;
    estimation->too_many_bytes = dataset->input_bytes;
    Sizes sizes;
    if (!dataset_sizes(assignment, dataset, &sizes, failure))
        return false;
    console_progress("Estimating on the virtual GPU: %s", dataset->label);
    estimate_dataset(estimation, dataset, &sizes,
                     shrink_factor ? MOST_SECONDS : assignment->time_limit);
    return true;
}

bool estimate_program(const TestPlan *plan, const Submission *submission, Timing *timing,
                      Failure *failure) {
    if (!stopwatch_applies_to(plan->assignment, failure))
        return false;
    Arena *arena = &timing->arena;
    timing->assignment = arena_text(arena, "%s", plan->assignment->name);
    timing->device_name = arena_text(arena, "%s", plan->machine->device_name);
    timing->repeats = 1;
    console_progress("Compiling");
    OWNED_PROGRAM built = compile(plan->machine, submission, plan->mode);
    TimedProgram *program = LIST_ADD(arena, timing->programs);
    *program = (TimedProgram){.file = arena_text(arena, "%s", built.file),
                              .status = built.status,
                              .message = arena_text(arena, "%s", built.message ?: ""),
                              .output = arena_text(arena, "%s", built.output ?: "")};
    Estimation estimation = {plan, &built, timing, UINT64_MAX};
    bool going = true;
    for (size_t i = 0; going && built.virtual_exe && i < COUNT_OF(SHRINK_FACTORS); i++) {
        going = estimate_at_size(&estimation, SHRINK_FACTORS[i], failure);
        if (program->status != STATUS_TIMEOUT)
            break;
    }
    console_progress_clear();
    return going;
}
