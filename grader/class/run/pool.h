// Works through a list with a process for each item, so that no item can stop or swell the run.
#pragma once

#include "support/failure.h"

#include <stddef.h>

// What a worker returns. One that dies instead has WORK_FAILED.
typedef enum { WORK_DONE, WORK_FAILED, WORK_STOPS_ALL, WORK_LOST_GPU } WorkEnd;

typedef struct {
    size_t count;
    int jobs;
    int gpus; // 0 for none; else each worker gets the one that is least busy
    // Runs in the worker. A GPU that it reports lost gets no more work, and the item is redone.
    WorkEnd (*work)(size_t item, int gpu, void *context, Failure *failure);
    // Runs here, once for each item that is done, or that failed with `failure`, which is else
    // NULL.
    void (*finished)(size_t item, const Failure *failure, void *context);
    void *context;
} Pool;

// Fails, once the running workers have ended, if one stopped all or no GPU is left.
bool pool_run(const Pool *pool, Failure *failure);
