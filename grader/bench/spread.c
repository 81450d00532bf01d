#include "bench/spread.h"

#include "support/text.h"

#include <stdlib.h>

typedef struct {
    double value;
    const TimedRun *run;
} Sample;

static int by_value(const void *left, const void *right) {
    const Sample *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static Sample *sorted_samples(const TimedCase *timed, Figure figure) {
    Sample *samples = allocated(calloc(timed->runs.count, sizeof *samples));
    for (size_t i = 0; i < timed->runs.count; i++)
        samples[i] = (Sample){timed->runs.items[i].figures[figure], &timed->runs.items[i]};
    qsort(samples, timed->runs.count, sizeof *samples, by_value);
    return samples;
}

Spread spread_of(const TimedCase *timed, Figure figure) {
    OWNED Sample *samples = sorted_samples(timed, figure);
    size_t count = timed->runs.count;
    return (Spread){.median = (samples[(count - 1) / 2].value + samples[count / 2].value) / 2,
                    .min = samples[0].value,
                    .max = samples[count - 1].value};
}

const TimedRun *spread_middle_run(const TimedCase *timed) {
    OWNED Sample *samples = sorted_samples(timed, FIGURE_KERNEL_MS);
    return samples[(timed->runs.count - 1) / 2].run;
}
