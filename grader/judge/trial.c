#include "judge/trial.h"

#include <math.h>

// An assignment's time limit is for its own small datasets. Larger ones get more, at several times
// what the virtual GPU needs.
static const double SECONDS_PER_VALUE = 1e-5, SECONDS_PER_FLOP = 5e-8;
static const double GPU_START_SECONDS = 5, GPU_SECONDS_PER_VALUE = 1e-6;

bool trial_open(Trial *trial, Failure *failure) {
    return dataset_sizes(trial->plan->assignment, trial->dataset, &trial->sizes, failure);
}

static double time_limit(const Trial *trial, bool on_gpu) {
    const Assignment *assignment = trial->plan->assignment;
    double values = sizes_values(&trial->sizes);
    double flops = sizes_work(&trial->sizes, assignment->work_flops);
    double more = on_gpu ? GPU_START_SECONDS + values * GPU_SECONDS_PER_VALUE
                         : values * SECONDS_PER_VALUE + flops * SECONDS_PER_FLOP;
    double limit = assignment->time_limit + floor(more);
    return trial->most_seconds > 0 ? fmin(limit, trial->most_seconds) : limit;
}

Execution trial_run(const Trial *trial, bool on_gpu, const char *const *device_options) {
    const Program *program = trial->program;
    Launch launch = {
        .executable = on_gpu ? program->gpu_exe : program->virtual_exe,
        .on_gpu = on_gpu,
        .time_limit = time_limit(trial, on_gpu),
        .sources = &program->sources,
        .values = (size_t)sizes_values(&trial->sizes),
        .device_options = device_options,
    };
    return execute(trial->plan, trial->dataset, &launch);
}
