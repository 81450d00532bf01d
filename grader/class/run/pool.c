#include "class/run/pool.h"

#include "support/text.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// In memory shared with the worker, which leaves its outcome here.
typedef struct {
    pid_t worker; // 0 when free
    bool to_redo;
    size_t item;
    int gpu;
    WorkEnd end;
    Failure failure;
} Slot;

typedef struct {
    const Pool *pool;
    Slot *slots;
    bool *gpu_lost;
    size_t next;
    int running;
    bool stopped;
    Failure *failure;
} PoolRun;

// -1 if all are lost.
static int least_busy_gpu(const PoolRun *run) {
    int best = -1, least = 0;
    for (int gpu = 0; gpu < run->pool->gpus; gpu++) {
        int workers = 0;
        for (int i = 0; i < run->pool->jobs; i++)
            workers += run->slots[i].worker && run->slots[i].gpu == gpu;
        if (!run->gpu_lost[gpu] && (best < 0 || workers < least))
            best = gpu, least = workers;
    }
    return best;
}

static _Noreturn void be_worker(const Pool *pool, Slot *slot, pid_t parent) {
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent) {
        Failure failure = {""};
        WorkEnd end = pool->work(slot->item, slot->gpu, pool->context, &failure);
        slot->failure = failure;
        slot->end = end;
    }
    _exit(0);
}

static void start(PoolRun *run, Slot *slot) {
    size_t item = slot->to_redo ? slot->item : run->next++;
    *slot = (Slot){.item = item, .gpu = least_busy_gpu(run), .end = WORK_FAILED};
    fail(&slot->failure, "wb was killed, or crashed, while grading this.");
    pid_t parent = getpid();
    fflush(NULL);
    pid_t worker = fork();
    if (worker == 0)
        be_worker(run->pool, slot, parent);
    if (worker < 0) {
        run->stopped = !fail(run->failure, "cannot start a worker: %m");
        return;
    }
    slot->worker = worker;
    run->running++;
}

static void finish(PoolRun *run, Slot *slot) {
    slot->worker = 0;
    run->running--;
    if (slot->end == WORK_DONE || slot->end == WORK_FAILED) {
        run->pool->finished(slot->item, slot->end == WORK_DONE ? NULL : &slot->failure,
                            run->pool->context);
        return;
    }
    if (slot->end == WORK_LOST_GPU) {
        if (!run->gpu_lost[slot->gpu])
            fprintf(stderr, "wb: GPU %d is given up: %s\n", slot->gpu, slot->failure.message);
        slot->to_redo = run->gpu_lost[slot->gpu] = true;
        if (least_busy_gpu(run) >= 0)
            return;
        fail(&slot->failure, "no GPU is left working: mend it, or use --device cpu");
    }
    *run->failure = slot->failure;
    run->stopped = true;
}

static void fill_slots(PoolRun *run) {
    for (int i = 0; i < run->pool->jobs && !run->stopped; i++) {
        Slot *slot = &run->slots[i];
        if (!slot->worker && (slot->to_redo || run->next < run->pool->count))
            start(run, slot);
    }
}

bool pool_run(const Pool *pool, Failure *failure) {
    size_t size = (size_t)pool->jobs * sizeof(Slot);
    Slot *slots = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    OWNED bool *gpu_lost = allocated(calloc(pool->gpus + 1, sizeof(bool)));
    PoolRun run = {pool, allocated(slots == MAP_FAILED ? NULL : slots), gpu_lost,
                   .failure = failure};
    signal(SIGCHLD, SIG_DFL);
    for (fill_slots(&run); run.running > 0; fill_slots(&run)) {
        pid_t worker = wait(NULL);
        for (int i = 0; i < pool->jobs; i++)
            if (slots[i].worker == worker)
                finish(&run, &slots[i]);
    }
    munmap(slots, size);
    return !run.stopped;
}
