// A loop over several threads.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t count;
    int threads;
    void (*work)(size_t index, void *context);
    // Called for each index in order, one at a time, once its work is done. After it returns
    // false no more work is started, and it is not called again. May be NULL.
    bool (*finish)(size_t index, void *context);
    void *context;
} ParallelLoop;

void parallel_run(const ParallelLoop *loop);
