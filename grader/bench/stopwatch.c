#include "bench/stopwatch.h"

#include "bench/trace.h"
#include "judge/answer.h"
#include "judge/execute.h"
#include "support/files.h"
#include "support/layout.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define TRACER "lib/libwbtrace.so"
#define TRACE_NAME "wb-trace"

// Large datasets get this many times the assignment's time limit.
enum { TIME_LIMIT_FACTOR = 6 };

static char *find_cupti(const Machine *machine) {
    OWNED char *pattern = text_format("libcupti.so.%d*", machine->version / 100);
    return machine_library(machine, pattern);
}

// Whoever starts them, this machine's timed programs take turns: they lock the driver's file.
static SandboxResult run_alone(const SandboxJob *job) {
    int driver =
        open(access("/dev/dxg", F_OK) ? "/dev/nvidiactl" : "/dev/dxg", O_RDONLY | O_CLOEXEC);
    flock(driver, LOCK_EX);
    SandboxResult result = sandbox_run(job);
    if (driver >= 0)
        close(driver);
    return result;
}

bool stopwatch_applies_to(const Assignment *assignment, Failure *failure) {
    return assignment->wants_answer ||
           fail(failure, "%s has no answer to compute, so there is nothing to time",
                assignment->name);
}

bool stopwatch_available(const Machine *machine, Failure *failure) {
    OWNED char *tracer = layout_path(TRACER);
    OWNED char *cupti = find_cupti(machine);
    OWNED char *installer = layout_path("libexec/wb/install-nvcc");
    if (!machine->on_gpu)
        return fail(failure,
                    "timing needs a real GPU, and none is in use (`wb doctor` says more).\n"
                    "`wb bench` then gives an estimate, which never enters a leaderboard.");
    if (!is_file(tracer))
        return fail(failure, "this wb was built without CUPTI's headers, so it cannot time "
                             "programs. Install CUPTI, and build wb again.");
    if (!cupti)
        return fail(failure,
                    "timing needs CUPTI, and the CUDA toolkit in %s has no libcupti.so.%d.\n"
                    "Install it, or get a whole toolkit with `%s DIR` and set "
                    "WB_NVCC=DIR/bin/nvcc.",
                    machine->toolkit, machine->version / 100, installer);
    return true;
}

bool stopwatch_open(const TestPlan *plan, Stopwatch *stopwatch, Failure *failure) {
    if (!stopwatch_available(plan->machine, failure))
        return false;
    OWNED char *tracer = layout_path(TRACER);
    OWNED char *cupti = find_cupti(plan->machine);
    Strings *environment = &stopwatch->environment;
    strings_add_all(environment, plan->environment);
    strings_add(environment, "CUDA_INJECTION64_PATH=%s", tracer);
    strings_add(environment, TRACE_CUPTI_VARIABLE "=%s", cupti);
    strings_add(environment, TRACE_FILE_VARIABLE "=" TRACE_NAME);
    stopwatch->plan = *plan;
    stopwatch->plan.run_on_gpu = run_alone;
    stopwatch->plan.environment = (const char *const *)environment->items;
    return true;
}

void stopwatch_close(Stopwatch *stopwatch) {
    strings_free(&stopwatch->environment);
}

TimedRun stopwatch_judge(const Assignment *assignment, const Dataset *dataset,
                         const Execution *execution, Arena *arena) {
    if (execution->status != STATUS_PASSED)
        return (TimedRun){.status = execution->status,
                          .message = arena_copy(arena, execution->message)};
    if (dataset->expected) {
        if (!execution->answer)
            return (TimedRun){.status = STATUS_NO_SOLUTION,
                              .message = "The program never called wbSolution."};
        Failure failure;
        AnswerResult answer;
        if (!answer_judge(assignment, dataset, execution, false, &answer, arena, &failure))
            return (TimedRun){.status = STATUS_GRADER_ERROR,
                              .message = arena_text(arena, "%s", failure.message)};
        if (!answer.correct)
            return (TimedRun){.status = STATUS_WRONG_ANSWER, .message = answer.message};
    }
    return (TimedRun){.status = STATUS_PASSED};
}

TimedRun stopwatch_time(const Stopwatch *stopwatch, const Program *program, const Dataset *dataset,
                        size_t values, Arena *arena) {
    const Assignment *assignment = stopwatch->plan.assignment;
    Launch launch = {.executable = program->gpu_exe,
                     .on_gpu = true,
                     .time_limit = TIME_LIMIT_FACTOR * assignment->time_limit,
                     .values = values};
    OWNED_EXECUTION execution = execute(&stopwatch->plan, dataset, &launch);
    TimedRun run = stopwatch_judge(assignment, dataset, &execution, arena);
    if (run.status == STATUS_PASSED) {
        OWNED char *trace = path_join(execution.folder, TRACE_NAME);
        run = trace_read(trace, arena);
    }
    run.output = arena_copy(arena, execution.output);
    return run;
}
