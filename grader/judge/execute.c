#include "judge/execute.h"

#include "compile/toolchain.h"
#include "judge/virtual_gpu.h"
#include "libwb/files.h"
#include "offload/run.h"
#include "support/clock.h"
#include "support/files.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#define ANSWER "wb-answer.npy"
#define JOURNAL "wb-journal"

enum { KEPT_OUTPUT = 4096 }; // from each end of each stream
static const size_t THREAD_BYTES = 8 << 20;

// The program gets copies, so that it can neither change a dataset nor look beside its inputs.
static bool add_arguments(const Assignment *assignment, const Dataset *dataset, const char *folder,
                          Strings *argv, Failure *failure) {
    OWNED_STRINGS names = {0};
    for (size_t i = 0; i < dataset->inputs.count; i++) {
        const char *name = path_name(dataset->inputs.items[i]);
        OWNED char *copy = path_join(folder, name);
        if (!file_copy(dataset->inputs.items[i], copy, failure))
            return false;
        strings_add(&names, "%s", name);
    }
    OWNED char *inputs = strings_join(&names, ",");
    if (names.count)
        strings_add_all(argv, (const char *[]){"-i", inputs, NULL});
    if (assignment->wants_answer)
        strings_add_all(argv, (const char *[]){"-t", assignment->type, NULL});
    FOR_EACH (word, assignment->arguments)
        strings_add(argv, "%s", *word);
    return true;
}

static bool add_executable(const TestPlan *plan, const Launch *launch, const char *folder,
                           Strings *argv, Failure *failure) {
    if (plan->mode == SANDBOX_OPEN) {
        strings_add(argv, "%s", launch->executable);
        return true;
    }
    strings_add(argv, "%s/wb-program", folder);
    return file_copy_executable(launch->executable, argv->items[0], failure);
}

static void add_environment(const TestPlan *plan, const char *folder, Strings *environment) {
    strings_add(environment, "WB_ANSWER=%s/" ANSWER, folder);
    strings_add(environment, "WB_JOURNAL=%s/" JOURNAL, folder);
    strings_add_all(environment, plan->environment);
}

// The virtual GPU keeps several bytes of its own for each byte of the program's. What its further
// threads take is not the program's to pay for.
static SandboxLimits limits_for(const TestPlan *plan, const Launch *launch, int threads) {
    return (SandboxLimits){
        .seconds = launch->time_limit,
        .memory_bytes =
            plan->assignment->memory_limit + 64 * launch->values + (threads - 1) * THREAD_BYTES,
        .output_bytes = 16 << 20,
        .file_bytes = (256 << 20) + 16 * launch->values,
        .tasks = 256 + threads - 1,
    };
}

static char *excerpt(const SandboxOutput *output, bool whole) {
    if (whole || output->size <= 2 * (size_t)KEPT_OUTPUT)
        return text_printable(output->text, output->size);
    OWNED char *head = text_printable(output->text, KEPT_OUTPUT);
    OWNED char *tail = text_printable(output->text + output->size - KEPT_OUTPUT, KEPT_OUTPUT);
    return text_format("%s\n[%zu bytes left out]\n%s", head, output->size - 2 * (size_t)KEPT_OUTPUT,
                       tail);
}

static const char *join_output(const SandboxResult *run, bool whole, Arena *arena) {
    OWNED char *out = excerpt(&run->out, whole);
    OWNED char *err = excerpt(&run->err, whole);
    bool needs_break = *out && *err && !text_ends_with(out, "\n");
    return arena_text(arena, "%s%s%s", out, needs_break ? "\n" : "", err);
}

static void collect(const TestPlan *plan, const SandboxJob *job, const SandboxResult *run,
                    const Launch *launch, Execution *execution) {
    Arena *arena = &execution->arena;
    OWNED char *answer = path_join(job->folder, ANSWER);
    OWNED char *journal = path_join(job->folder, JOURNAL);
    execution->exit_code = run->code;
    execution->hindrance = run->hindrance;
    execution->hindrance_cause = arena_text(arena, "%s", run->hindrance_cause);
    execution->output = join_output(run, plan->whole_output, arena);
    if (lstat(answer, &(struct stat){0}) == 0)
        execution->answer = arena_copy(arena, answer);
    execution->journal = reports_read_journal(journal, plan->whole_output, arena);

    DeviceReport report = {0};
    if (job->companion)
        report = virtual_gpu_report(run, launch->sources, arena);
    execution->checks = report.checks;
    Ending ending = ending_judge(run, &job->limits, job->companion ? &report : NULL, arena);
    execution->status = ending.status;
    execution->message = ending.message;
    execution->machine_failed = ending.machine_failed;
    if (plan->machine->toolchain != TOOLCHAIN_CUDA)
        offload_collect(plan->machine->toolchain, run, execution);
}

// Sets `*doubtful` if it met a limit that it might have kept with one thread. Cores that share a
// cache or a processor each work more slowly, so the same work counts as more CPU time.
static Execution execute_once(const TestPlan *plan, const Dataset *dataset, const Launch *launch,
                              int threads, bool *doubtful) {
    Failure failure;
    char *folder = folder_make_temporary(&failure);
    Execution execution = {.folder = folder, .output = ""};
    OWNED_STRINGS argv = {0};
    if (!folder || !add_executable(plan, launch, folder, &argv, &failure) ||
        !add_arguments(plan->assignment, dataset, folder, &argv, &failure)) {
        execution.status = STATUS_GRADER_ERROR;
        execution.message = arena_text(&execution.arena, "%s", failure.message);
        execution.machine_failed = true;
        return execution;
    }
    OWNED_STRINGS environment = {0};
    OWNED_STRINGS readable = {0};
    OWNED_STRINGS companion = {0};
    add_environment(plan, folder, &environment);
    if (plan->machine->toolchain != TOOLCHAIN_CUDA) {
        offload_prepare(plan, launch, folder, &environment, &readable);
    } else if (!launch->on_gpu) {
        const Architecture named = plan->assignment->flags.architecture;
        virtual_gpu_prepare(plan->machine, machine_profile(plan->machine, named),
                            plan->assignment->gpus, threads, &companion, &environment);
        strings_add_all(&companion, launch->device_options);
    }
    toolchain_readable(plan->machine, &readable);
    SandboxJob job = {
        .argv = (const char *const *)argv.items,
        .environment = (const char *const *)environment.items,
        .folder = folder,
        .limits = limits_for(plan, launch, threads),
        .mode = plan->mode,
        .readable = (const char *const *)readable.items,
        .gpu = launch->on_gpu,
        .companion = (const char *const *)companion.items,
        .optional_calls = offload_optional_calls(plan->machine->toolchain),
    };
    const double started = monotonic_seconds();
    SandboxResult run =
        launch->on_gpu && plan->run_on_gpu ? plan->run_on_gpu(&job) : sandbox_run(&job);
    const double elapsed = monotonic_seconds() - started;
    execution.seconds = fmax(elapsed, run.cpu_seconds);
    *doubtful =
        threads > 1 && (run.end == SANDBOX_MEMORY_LIMIT ||
                        (run.end == SANDBOX_TIME_LIMIT && run.cpu_seconds > 1.05 * elapsed));
    collect(plan, &job, &run, launch, &execution);
    sandbox_result_free(&run);
    return execution;
}

Execution execute(const TestPlan *plan, const Dataset *dataset, const Launch *launch) {
    bool doubtful = false;
    const bool on_virtual_gpu = !launch->on_gpu && plan->machine->toolchain == TOOLCHAIN_CUDA;
    const int threads = on_virtual_gpu ? plan->machine->cores : 1;
    Execution execution = execute_once(plan, dataset, launch, threads, &doubtful);
    if (!doubtful)
        return execution;
    execution_free(&execution);
    return execute_once(plan, dataset, launch, 1, &doubtful);
}

bool execution_read_answer(const Execution *execution, wb_array *answer) {
    wb_array read;
    if (!execution->answer || !wb_read_answer(execution->answer, &read, &(wb_error){0}))
        return false;
    wb_array_free(answer);
    *answer = read;
    return true;
}

void execution_free(Execution *execution) {
    folder_discard(&execution->folder);
    arena_free(&execution->arena);
    *execution = (Execution){0};
}
