// How far the class is, and the time left, on stderr: one changing line on a terminal, and a
// line now and then in a log.
#pragma once

#include <stddef.h>

typedef struct {
    size_t done, total;
    double started, shown;
} Progress;

Progress progress_start(size_t total);
void progress_step(Progress *progress);
