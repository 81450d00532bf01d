#include "bench/peak.h"

#include "support/layout.h"

#include <math.h>
#include <stdlib.h>

// Caches, narrower types and tensor cores can beat a copy or SGEMM, but not by this much.
enum { IMPOSSIBLE_SHARE = 8 };

// Times one of our own programs, which prints how much work it did.
static bool measure_rate(const Stopwatch *stopwatch, const char *program, double *rate,
                         Failure *failure) {
    OWNED char *source = layout_path(program);
    const TestPlan *plan = &stopwatch->plan;
    OWNED_PROGRAM built = compile(plan->machine, &(Submission){.file = source}, plan->mode);
    if (!built.gpu_exe)
        return fail(failure, "cannot build %s: %s\n%s", source, built.message, built.output);
    OWNED_JSON *run = allocated(cJSON_CreateObject());
    Status status = stopwatch_time(stopwatch, &built, &(Dataset){.name = "peak"}, 0, run);
    double work = strtod(json_text(run, "output"), NULL);
    if (status != STATUS_PASSED || work <= 0)
        return fail(failure, "cannot measure this GPU with %s: %s\n%s", source,
                    json_text(run, "message"), json_text(run, "output"));
    *rate = work / (json_number(run, "kernel_ms") / 1e3);
    return true;
}

bool peak_measure(const Stopwatch *stopwatch, Work *peak, Failure *failure) {
    *peak = (Work){0};
    bool counts_flops = json_get(json_get(stopwatch->plan.assignment->json, "work"), "flops");
    // The copy always runs: it also shows that tracing works, before any student is blamed.
    return measure_rate(stopwatch, "share/wb/peak/copy.cu", &peak->bytes, failure) &&
           (!counts_flops ||
            measure_rate(stopwatch, "share/wb/peak/gemm.cu", &peak->flops, failure));
}

Status peak_compare(Work peak, Work work, cJSON *run) {
    double seconds = json_number(run, "kernel_ms") / 1e3, best_seconds = 0;
    if (work.bytes > 0) {
        json_set_number(run, "gb_per_second", work.bytes / seconds / 1e9);
        best_seconds = work.bytes / peak.bytes;
    }
    if (work.flops > 0) {
        json_set_number(run, "gflop_per_second", work.flops / seconds / 1e9);
        best_seconds = fmax(best_seconds, work.flops / peak.flops);
    }
    if (best_seconds > 0)
        json_set_number(run, "share", best_seconds / seconds);
    if (best_seconds <= IMPOSSIBLE_SHARE * seconds)
        return STATUS_PASSED;
    json_set_text(run, "message",
                  "The kernels took %.3g ms, but this card needs about %.3g ms for the work. "
                  "Most of it was done elsewhere.",
                  seconds * 1e3, best_seconds * 1e3);
    return STATUS_RULE_UNMET;
}
