#include "bench/peak.h"

#include "support/layout.h"

#include <math.h>
#include <stdlib.h>

// Caches and narrower types can beat a copy, but not by this much. Tensor cores have up to 16 times
// the flops of singles, of which SGEMM reaches only a part.
enum { IMPOSSIBLE_SHARE_OF_BYTES = 8, IMPOSSIBLE_SHARE_OF_FLOPS = 32 };

// Times one of our own programs, which prints how much work it did.
static bool measure_rate(const Stopwatch *stopwatch, const char *program, double *rate,
                         Failure *failure) {
    OWNED char *source = layout_path(program);
    const TestPlan *plan = &stopwatch->plan;
    OWNED_PROGRAM built = compile(plan->machine, &SUBMISSION_OF(.path = source), plan->mode);
    if (!built.gpu_exe)
        return fail(failure, "cannot build %s: %s\n%s", source, built.message, built.output);
    OWNED_ARENA arena = {0};
    TimedRun run = stopwatch_time(stopwatch, &built, &(Dataset){.name = "peak"}, 0, &arena);
    double work = strtod(run.output, NULL);
    if (run.status != STATUS_PASSED || work <= 0)
        return fail(failure, "cannot measure this GPU with %s: %s\n%s", source, run.message ?: "",
                    run.output);
    *rate = work / (run.figures[FIGURE_KERNEL_MS] / 1e3);
    return true;
}

bool peak_measure(const Stopwatch *stopwatch, Workload *peak, Failure *failure) {
    *peak = (Workload){0};
    bool counts_flops = stopwatch->plan.assignment->work_flops != NULL;
    // The copy always runs: it also shows that tracing works, before any student is blamed.
    return measure_rate(stopwatch, "share/wb/peak/copy.cu", &peak->bytes, failure) &&
           (!counts_flops ||
            measure_rate(stopwatch, "share/wb/peak/gemm.cu", &peak->flops, failure));
}

void peak_compare(Workload peak, Workload work, TimedRun *run, Arena *arena) {
    double seconds = run->figures[FIGURE_KERNEL_MS] / 1e3, best_seconds = 0;
    if (work.bytes > 0) {
        run->figures[FIGURE_GB_PER_SECOND] = work.bytes / seconds / 1e9;
        best_seconds = work.bytes / peak.bytes;
    }
    if (work.flops > 0) {
        run->figures[FIGURE_GFLOP_PER_SECOND] = work.flops / seconds / 1e9;
        best_seconds = fmax(best_seconds, work.flops / peak.flops);
    }
    if (best_seconds > 0)
        run->figures[FIGURE_SHARE] = best_seconds / seconds;
    if (work.bytes <= IMPOSSIBLE_SHARE_OF_BYTES * peak.bytes * seconds &&
        work.flops <= IMPOSSIBLE_SHARE_OF_FLOPS * peak.flops * seconds)
        return;
    run->status = STATUS_RULE_UNMET;
    run->message =
        arena_text(arena,
                   "The kernels took %.3g ms, but this card needs about %.3g ms for the work. "
                   "Most of it was done elsewhere.",
                   seconds * 1e3, best_seconds * 1e3);
}
