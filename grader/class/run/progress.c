#include "class/run/progress.h"

#include "present/console.h"
#include "support/clock.h"
#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { SECONDS_BETWEEN_LOG_LINES = 10 };

static char *time_left(const Progress *progress) {
    if (!progress->done || progress->done == progress->total)
        return text_copy("");
    double each = (monotonic_seconds() - progress->started) / (double)progress->done;
    double left = ceil(each * (double)(progress->total - progress->done));
    return left < 100 ? text_format(", about %.0f s left", left)
                      : text_format(", about %.0f min left", left / 60);
}

static void show(Progress *progress) {
    OWNED char *left = time_left(progress);
    OWNED char *line = text_format("%zu of %zu graded%s", progress->done, progress->total, left);
    if (isatty(STDERR_FILENO))
        console_progress("%s", line);
    else
        fprintf(stderr, "%s\n", line);
    progress->shown = monotonic_seconds();
}

Progress progress_start(size_t total) {
    Progress progress = {.total = total, .started = monotonic_seconds()};
    if (isatty(STDERR_FILENO))
        show(&progress);
    return progress;
}

void progress_step(Progress *progress) {
    progress->done++;
    if (isatty(STDERR_FILENO) ||
        monotonic_seconds() - progress->shown >= SECONDS_BETWEEN_LOG_LINES ||
        progress->done == progress->total)
        show(progress);
}
