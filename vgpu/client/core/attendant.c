#include "client/core/attendant.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/seconds.h"
#include "client/core/connection.h"
#include "client/report/process.h"
#include "client/report/signals.h"

// In seconds. None of these changes what a right program computes.
static const double FIRST_LOOK = 50e-6, LAST_LOOK = 5e-3, RARE_LOOK = 1;
static const double FIRST_SPIN = 0.05, LATER_SPIN = 200e-6; // of CPU time
static const double BRIEF_PAUSE = 20e-6, LONG_PAUSE = 0.01, FUNCTION_PATIENCE = 0.1;

static struct {
    bool started;
    sem_t woken;
    _Atomic vgpu_attention attention;
    _Atomic pid_t caller; // the thread that left work to be attended to
    atomic_bool function_is_due;
    vgpu_notice function;
    uint64_t functions_started, functions_finished;
    bool has_forked;
} shared;

static _Thread_local bool is_attendant;

// Asleep outside any call of ours. Waiting for a CPU or a disk is not sleep.
static bool is_asleep(pid_t thread) {
    unsigned before = vgpu_call_activity();
    char path[64], status[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true; // it has exited
    ssize_t length = read(file, status, sizeof status - 1);
    close(file);
    const char *after_name = length > 0 ? strrchr(status, ')') : NULL;
    bool sleeps = !after_name || strchr("SZ", after_name[2]);
    return sleeps && before % 2 == 0 && before == vgpu_call_activity();
}

static double program_cpu_seconds(void) {
    return vgpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - vgpu_seconds(CLOCK_THREAD_CPUTIME_ID);
}

// Returns whether it was woken early.
static bool sleep_for(double seconds) {
    struct timespec until = vgpu_timespec(vgpu_seconds(CLOCK_MONOTONIC) + seconds);
    return sem_clockwait(&shared.woken, CLOCK_MONOTONIC, &until) == 0;
}

// Returns true once the host sleeps or spins, and false if something else has come up.
static bool watch_host(double *spin_seconds) {
    const double cpu_at_first = program_cpu_seconds();
    double interval = shared.attention == ATTENTION_RARELY ? RARE_LOOK : FIRST_LOOK;
    while (!sleep_for(interval)) {
        if (is_asleep(shared.caller))
            return true;
        if (program_cpu_seconds() - cpu_at_first > *spin_seconds) {
            *spin_seconds = LATER_SPIN; // a program that has waited in this way will do so again
            return true;
        }
        interval = MIN(2 * interval, LAST_LOOK);
    }
    return false;
}

static void tell_device(vgpu_command_kind kind) {
    CALL_NAMED("A host function");
    if (kind == COMMAND_HOST_FUNCTION_DONE)
        shared.functions_finished++;
    if (vgpu_link.connected)
        vgpu_exchange(&(vgpu_command){.kind = kind}, NULL);
}

// Outside the lock, since it may wait for a thread that is calling CUDA.
static void run_function(void) {
    const vgpu_host_function call = shared.function.function.call;
    if (call.takes_status)
        ((void (*)(cudaStream_t, cudaError_t, void *))call.function)(
            (cudaStream_t)shared.function.function.stream, shared.function.function.status,
            (void *)call.data);
    else
        ((cudaHostFn_t)call.function)((void *)call.data);
    tell_device(COMMAND_HOST_FUNCTION_DONE);
}

static void *attend(void *unused) {
    (void)unused;
    is_attendant = true;
    double spin_seconds = FIRST_SPIN;
    for (;;) {
        if (atomic_exchange(&shared.function_is_due, false))
            run_function();
        else if (shared.attention == ATTENTION_NONE)
            sem_wait(&shared.woken);
        else if (watch_host(&spin_seconds))
            tell_device(COMMAND_HOST_IDLE);
    }
    return NULL;
}

// The program's own threads get its signals.
static void wake_attendant(void) {
    if (!shared.started) {
        sigset_t blocked = vgpu_asynchronous_signals(), before;
        pthread_t thread;
        sem_init(&shared.woken, false, 0);
        pthread_sigmask(SIG_SETMASK, &blocked, &before);
        shared.started = pthread_create(&thread, NULL, attend, NULL) == 0;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        if (!shared.started)
            vgpu_stop_unsupported(
                "this program without a thread of its own, which it cannot start");
    }
    sem_post(&shared.woken);
}

void vgpu_attend(vgpu_attention attention) {
    if (attention != ATTENTION_NONE && !is_attendant)
        shared.caller = gettid();
    if (atomic_exchange(&shared.attention, attention) != attention)
        wake_attendant();
}

void vgpu_start_host_function(const vgpu_notice *notice) {
    shared.function = *notice;
    shared.functions_started++;
    shared.function_is_due = true;
    wake_attendant();
}

static bool function_is_running(void) {
    return shared.functions_finished < shared.functions_started;
}

// Whether this thread is all of the host that could ever act.
static bool is_alone(void) {
    enum { OTHER_LINKS = 2 }; // "." and ".."
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 &&
           threads.st_nlink == OTHER_LINKS + 1U + shared.started && !shared.has_forked &&
           !vgpu_program_handles_signals();
}

cudaError_t vgpu_let_host_go_on(const vgpu_reply *reply) {
    static const vgpu_failure waits_for_itself = {
        cudaErrorNotPermitted, SEVERITY_ERROR,
        "A host function must not call CUDA. Let it signal a thread that does."};
    if (is_attendant)
        return vgpu_fail(&waits_for_itself,
                         "it waits for the host function that it is called from");
    if (reply->stuck && is_alone())
        vgpu_stop_deadlocked();
    vgpu_pause_call(reply->stuck || function_is_running() ? LONG_PAUSE : BRIEF_PAUSE);
    return cudaSuccess;
}

bool vgpu_await_host_function(void) {
    if (is_attendant || !function_is_running())
        return false;
    const uint64_t running = shared.functions_started;
    const double until = vgpu_seconds(CLOCK_MONOTONIC) + FUNCTION_PATIENCE;
    while (shared.functions_finished < running && vgpu_seconds(CLOCK_MONOTONIC) < until)
        vgpu_pause_call(LONG_PAUSE);
    return shared.functions_finished >= running;
}

bool vgpu_in_host_function(void) {
    return is_attendant;
}

void vgpu_note_fork(void) {
    shared.has_forked = true;
}

void vgpu_forget_attendant(void) {
    memset(&shared, 0, sizeof shared);
}
