// The virtual GPU, with every check and counter on, against plain loops and PoCL.
//   vgpu_speed                 every kernel, at its own size and with ten times the work
//   vgpu_speed KERNEL [N]      one kernel, at its own size or at N
//   vgpu_speed KERNEL N TRIES  only the virtual GPU on one core, as for a profiler
//   vgpu_speed --estimate      what the estimate of time adds to each kernel
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job.h"

enum { TRIES = 7, TRIES_WHEN_LARGE = 3, MEGABYTE = 1 << 20 };

// Each time is the quickest of the tries.
typedef struct {
    double loop, ours, pocl;    // CPU seconds on one core
    double one_core, two_cores; // our seconds by the clock
    // Of the device process, on one core: with the kernel loaded, and at most.
    double idle_megabytes, peak_megabytes;
} figures;

typedef struct {
    job job;
    void *expected;
    int tries;
    figures *best; // shared with the processes that measure
} trial;

static double checked_time(double (*run)(const job *), const trial *t) {
    const double seconds = run(&t->job);
    if (seconds > 0 && memcmp(t->expected, t->job.data[0], t->job.bytes[0]) != 0) {
        fprintf(stderr, "%s gave a wrong answer\n", t->job.kernel);
        exit(1);
    }
    return seconds;
}

static void time_ours(const trial *t) {
    for (int i = 0; i < t->tries; i++)
        t->best->ours = fmin(t->best->ours, checked_time(run_virtual_gpu, t));
}

static void compare_on_one_core(const trial *t) {
    figures *best = t->best;
    load_kernel(&t->job);
    best->idle_megabytes = device_peak_megabytes();
    checked_time(run_virtual_gpu, t);
    best->peak_megabytes = device_peak_megabytes();
    // In turns, so that a slow spell of the machine falls on all of them.
    for (int i = 0; i < t->tries; i++) {
        best->loop = fmin(best->loop, run_loop(&t->job));
        best->ours = fmin(best->ours, checked_time(run_virtual_gpu, t));
        best->pocl = fmin(best->pocl, checked_time(run_pocl, t));
    }
}

// The first launch of a process also decodes the kernel, so there are two.
static void time_by_the_clock(const trial *t) {
    double *best =
        strcmp(getenv("WB_VGPU_THREADS"), "1") == 0 ? &t->best->one_core : &t->best->two_cores;
    for (int i = 0; i < 2; i++)
        *best = fmin(*best, checked_time(run_virtual_gpu_by_the_clock, t));
}

// A new process gets a new device, with its own number of threads and its own peak of memory.
static void in_new_process(void (*measure)(const trial *), const trial *t, const char *threads) {
    fflush(stdout);
    if (!fork()) {
        setenv("WB_VGPU_THREADS", threads, 1);
        measure(t);
        exit(0);
    }
    int status = 1;
    wait(&status);
    if (status)
        exit(1);
}

static trial start_trial(const workload *w, int n, int tries) {
    trial t = {{w->kernel, .n = n}, .tries = tries};
    w->describe(&t.job);
    run_loop(&t.job);
    t.expected = memcpy(malloc(t.job.bytes[0]), t.job.data[0], t.job.bytes[0]);
    t.best = mmap(NULL, sizeof *t.best, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *t.best = (figures){INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, 0, 0};
    return t;
}

static void end_trial(const trial *t) {
    for (int i = 0; i < t->job.array_count; i++)
        free(t->job.data[i]);
    free(t->expected);
    munmap(t->best, sizeof *t->best);
}

static void print_heading(void) {
    printf("%-15s %9s %8s %8s %9s %8s %9s %8s %9s %8s %8s\n", "kernel", "n", "loop ms", "wb/loop",
           "PoCL/loop", "wb/PoCL", "ns a unit", "2 cores", "device MB", "memory x", "added x");
}

// Returns our time over PoCL's, which is NaN where PoCL is not installed.
static double print_row(const workload *w, int n, int tries) {
    const trial t = start_trial(w, n, tries);
    in_new_process(compare_on_one_core, &t, "1");
    for (int turn = 0; turn < tries; turn++) {
        in_new_process(time_by_the_clock, &t, "1");
        in_new_process(time_by_the_clock, &t, "2");
    }
    const figures best = *t.best;
    const double pocl = best.pocl > 0 ? best.pocl : NAN;
    double megabytes = 0;
    for (int i = 0; i < t.job.array_count; i++)
        megabytes += (double)t.job.bytes[i] / MEGABYTE;
    printf("%-15s %9d %8.1f %8.2f %9.2f %8.2f %9.2f %8.2f %9.1f %8.2f %8.2f\n", w->kernel, n,
           best.loop * 1e3, best.ours / best.loop, pocl / best.loop, best.ours / pocl,
           best.ours * 1e9 / t.job.units, best.one_core / best.two_cores, megabytes,
           best.peak_megabytes / megabytes,
           (best.peak_megabytes - best.idle_megabytes) / megabytes);
    end_trial(&t);
    return best.ours / pocl;
}

static void print_table(void) {
    double logarithms = 0, worst = NAN;
    int rows = 0;
    print_heading();
    for (const workload *w = WORKLOADS; w->kernel; w++) {
        for (int large = 0; large < 2; large++, rows++) {
            const double ratio = print_row(w, w->sizes[large], large ? TRIES_WHEN_LARGE : TRIES);
            logarithms += log(ratio);
            worst = fmax(worst, ratio);
        }
    }
    printf("wb/PoCL: geometric mean %.2f, at most %.2f\n", exp(logarithms / rows), worst);
}

static void print_ours_alone(const workload *w, int n, int tries) {
    const trial t = start_trial(w, n, tries);
    in_new_process(time_ours, &t, "1");
    printf("%-15s %9d %9.3f ns a unit\n", w->kernel, n, t.best->ours * 1e9 / t.job.units);
    end_trial(&t);
}

// The two take turns, each in processes of its own.
static void print_cost_of_estimate(void) {
    enum { TURNS = 5, TRIES_IN_A_TURN = 3 };
    printf("%-15s %9s %12s %15s\n", "kernel", "n", "without, ms", "with / without");
    for (const workload *w = WORKLOADS; w->kernel; w++) {
        const trial t = start_trial(w, w->sizes[0], TRIES_IN_A_TURN);
        double quickest[2] = {INFINITY, INFINITY};
        for (int turn = 0; turn < 2 * TURNS; turn++) {
            const bool is_on = turn % 2;
            setenv("WB_VGPU_ESTIMATE", is_on ? "on" : "off", 1);
            t.best->ours = quickest[is_on];
            in_new_process(time_ours, &t, "1");
            quickest[is_on] = t.best->ours;
        }
        printf("%-15s %9d %12.1f %15.3f\n", w->kernel, t.job.n, quickest[0] * 1e3,
               quickest[1] / quickest[0]);
        end_trial(&t);
    }
}

int main(int argc, char **argv) {
    if (argc == 1) {
        print_table();
        return 0;
    }
    if (strcmp(argv[1], "--estimate") == 0) {
        print_cost_of_estimate();
        return 0;
    }
    const workload *w = WORKLOADS;
    while (w->kernel && strcmp(w->kernel, argv[1]) != 0)
        w++;
    const int n = argc > 2 ? (int)strtol(argv[2], NULL, 10) : w->sizes[0];
    if (!w->kernel || n <= 0) {
        fprintf(stderr, "usage: vgpu_speed [--estimate | KERNEL [N [TRIES]]]\n");
        return 2;
    }
    if (argc > 3) {
        print_ours_alone(w, n, (int)strtol(argv[3], NULL, 10));
    } else {
        print_heading();
        print_row(w, n, TRIES);
    }
    return 0;
}
