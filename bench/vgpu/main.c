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

enum { TURNS = 15, TURNS_WHEN_LARGE = 7, MEGABYTE = 1 << 20 };

// The seconds of each turn. A machine's speed comes in spells, so the ways of running take turns,
// and each ratio is the median of those within a turn.
typedef struct {
    double loop[TURNS], ours[TURNS], pocl[TURNS]; // of CPU time, on one core
    double one_core[TURNS], two_cores[TURNS];     // ours, by the clock
    double two_programs[TURNS]; // half the time of two that run at once, each on one thread
    double latest[2];           // of each process that gives one time
    // Of the device process, on one core: with the kernel loaded, and at most.
    double idle_megabytes, peak_megabytes;
} figures;

typedef struct {
    job job;
    void *expected;
    int turns;
    int process;       // which of those that run at once this is
    figures *measured; // shared with the processes that measure
} trial;

static double checked_time(double (*run)(const job *), const trial *t) {
    const double seconds = run(&t->job);
    if (seconds > 0 && memcmp(t->expected, t->job.data[0], t->job.bytes[0]) != 0) {
        fprintf(stderr, "%s gave a wrong answer\n", t->job.kernel);
        exit(1);
    }
    return seconds;
}

static double quickest(double (*run)(const job *), const trial *t, int tries) {
    double seconds = INFINITY;
    for (int i = 0; i < tries; i++)
        seconds = fmin(seconds, checked_time(run, t));
    return seconds;
}

static void time_ours(const trial *t) {
    t->measured->latest[t->process] = quickest(run_virtual_gpu, t, t->turns);
}

// The first launch of a process also decodes the kernel, so there are two.
static void time_by_the_clock(const trial *t) {
    t->measured->latest[t->process] = quickest(run_virtual_gpu_by_the_clock, t, 2);
}

static void compare_on_one_core(const trial *t) {
    figures *f = t->measured;
    load_kernel(&t->job);
    f->idle_megabytes = device_peak_megabytes();
    checked_time(run_virtual_gpu, t);
    f->peak_megabytes = device_peak_megabytes();
    checked_time(run_pocl, t); // which compiles it
    for (int turn = 0; turn < t->turns; turn++) {
        f->loop[turn] = run_loop(&t->job);
        f->ours[turn] = checked_time(run_virtual_gpu, t);
        f->pocl[turn] = checked_time(run_pocl, t);
    }
}

// A new process gets a new device, with its own number of threads and its own peak of memory.
static void in_new_processes(void (*measure)(const trial *), trial t, int count,
                             const char *threads) {
    fflush(stdout);
    for (t.process = 0; t.process < count; t.process++) {
        if (!fork()) {
            setenv("WB_VGPU_THREADS", threads, 1);
            measure(&t);
            exit(0);
        }
    }
    for (int status; wait(&status) > 0;)
        if (status)
            exit(1);
}

static double time_in_new_process(void (*measure)(const trial *), const trial *t,
                                  const char *threads) {
    in_new_processes(measure, *t, 1, threads);
    return t->measured->latest[0];
}

static trial start_trial(const workload *w, int n, int turns) {
    trial t = {{w->kernel, .n = n}, .turns = turns};
    w->describe(&t.job);
    run_loop(&t.job);
    t.expected = memcpy(malloc(t.job.bytes[0]), t.job.data[0], t.job.bytes[0]);
    t.measured =
        mmap(NULL, sizeof *t.measured, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return t;
}

static void end_trial(const trial *t) {
    for (int i = 0; i < t->job.array_count; i++)
        free(t->job.data[i]);
    free(t->expected);
    munmap(t->measured, sizeof *t->measured);
}

static int by_value(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

// Of the times, each divided by its turn's `others` unless those are NULL.
static double median(const double *times, const double *others, int turns) {
    double values[TURNS];
    for (int turn = 0; turn < turns; turn++)
        values[turn] = others ? times[turn] / others[turn] : times[turn];
    qsort(values, turns, sizeof *values, by_value);
    return values[turns / 2];
}

static void print_heading(void) {
    printf("%-15s %9s %8s %8s %9s %8s %9s %8s %10s %9s %8s %8s\n", "kernel", "n", "loop ms",
           "wb/loop", "PoCL/loop", "wb/PoCL", "ns a unit", "2 cores", "2 programs", "device MB",
           "memory x", "added x");
}

// Returns our time over PoCL's, which is NaN where PoCL is not installed.
static double print_row(const workload *w, int n, int turns) {
    const trial t = start_trial(w, n, turns);
    figures *f = t.measured;
    in_new_processes(compare_on_one_core, t, 1, "1");
    for (int turn = 0; turn < turns; turn++) {
        f->one_core[turn] = time_in_new_process(time_by_the_clock, &t, "1");
        f->two_cores[turn] = time_in_new_process(time_by_the_clock, &t, "2");
        // What the machine's second core is worth just now, to work that shares nothing.
        in_new_processes(time_by_the_clock, t, 2, "1");
        f->two_programs[turn] = 1 / (1 / f->latest[0] + 1 / f->latest[1]);
    }
    const double over_pocl = f->pocl[0] > 0 ? median(f->ours, f->pocl, turns) : NAN;
    double megabytes = 0;
    for (int i = 0; i < t.job.array_count; i++)
        megabytes += (double)t.job.bytes[i] / MEGABYTE;
    printf("%-15s %9d %8.1f %8.2f %9.2f %8.2f %9.2f %8.2f %10.2f %9.1f %8.2f %8.2f\n", w->kernel, n,
           median(f->loop, NULL, turns) * 1e3, median(f->ours, f->loop, turns),
           median(f->pocl, f->loop, turns), over_pocl,
           median(f->ours, NULL, turns) * 1e9 / t.job.units,
           median(f->one_core, f->two_cores, turns), median(f->one_core, f->two_programs, turns),
           megabytes, f->peak_megabytes / megabytes,
           (f->peak_megabytes - f->idle_megabytes) / megabytes);
    end_trial(&t);
    return over_pocl;
}

static void print_table(void) {
    double logarithms = 0, worst = NAN;
    int rows = 0;
    print_heading();
    for (const workload *w = WORKLOADS; w->kernel; w++) {
        for (int large = 0; large < 2; large++, rows++) {
            const double ratio = print_row(w, w->sizes[large], large ? TURNS_WHEN_LARGE : TURNS);
            logarithms += log(ratio);
            worst = fmax(worst, ratio);
        }
    }
    printf("wb/PoCL: geometric mean %.2f, at most %.2f\n", exp(logarithms / rows), worst);
}

static void print_ours_alone(const workload *w, int n, int tries) {
    const trial t = start_trial(w, n, tries);
    const double seconds = time_in_new_process(time_ours, &t, "1");
    printf("%-15s %9d %9.3f ns a unit\n", w->kernel, n, seconds * 1e9 / t.job.units);
    end_trial(&t);
}

// The two take turns, each in processes of its own.
static void print_cost_of_estimate(void) {
    enum { TRIES_IN_A_TURN = 3 };
    printf("%-15s %9s %12s %15s\n", "kernel", "n", "without, ms", "with / without");
    for (const workload *w = WORKLOADS; w->kernel; w++) {
        const trial t = start_trial(w, w->sizes[0], TRIES_IN_A_TURN);
        double without[TURNS], with[TURNS];
        for (int turn = 0; turn < TURNS; turn++) {
            setenv("WB_VGPU_ESTIMATE", "off", 1);
            without[turn] = time_in_new_process(time_ours, &t, "1");
            setenv("WB_VGPU_ESTIMATE", "on", 1);
            with[turn] = time_in_new_process(time_ours, &t, "1");
        }
        printf("%-15s %9d %12.1f %15.3f\n", w->kernel, t.job.n, median(without, NULL, TURNS) * 1e3,
               median(with, without, TURNS));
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
        print_row(w, n, TURNS);
    }
    return 0;
}
