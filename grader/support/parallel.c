#include "support/parallel.h"

#include "support/text.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const ParallelLoop *loop;
    pthread_mutex_t lock;
    size_t started, finished;
    bool *done;
    bool stopped;
} Progress;

static void *work(void *argument) {
    Progress *progress = argument;
    const ParallelLoop *loop = progress->loop;
    pthread_mutex_lock(&progress->lock);
    while (!progress->stopped && progress->started < loop->count) {
        size_t index = progress->started++;
        pthread_mutex_unlock(&progress->lock);
        loop->work(index, loop->context);
        pthread_mutex_lock(&progress->lock);
        progress->done[index] = true;
        while (loop->finish && !progress->stopped && progress->done[progress->finished])
            progress->stopped = !loop->finish(progress->finished++, loop->context);
    }
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

void parallel_run(const ParallelLoop *loop) {
    OWNED bool *done = allocated(calloc(loop->count + 1, sizeof *done));
    OWNED pthread_t *helpers = allocated(calloc(loop->count + 1, sizeof *helpers));
    Progress progress = {.loop = loop, .lock = PTHREAD_MUTEX_INITIALIZER, .done = done};
    int running = 0;
    while (running + 1 < loop->threads && (size_t)running + 1 < loop->count &&
           pthread_create(&helpers[running], NULL, work, &progress) == 0)
        running++;
    work(&progress);
    while (running > 0)
        pthread_join(helpers[--running], NULL);
}
