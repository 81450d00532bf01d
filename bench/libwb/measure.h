// Each measurement runs in a process of its own, so that none inherits another's heap or log.
#ifndef WB_BENCH_LIBWB_MEASURE_H
#define WB_BENCH_LIBWB_MEASURE_H

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <wb.h>

typedef struct {
    double seconds; // of CPU time, the kernel's included
    double peak_bytes;
} cost;

static inline double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline cost measure_once(void (*job)(int count), int count) {
    double *seconds =
        mmap(NULL, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        double start = cpu_seconds();
        job(count);
        *seconds = cpu_seconds() - start;
        _exit(0);
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0) {
        fputs("a measurement failed\n", stderr);
        exit(2);
    }
    return (cost){*seconds, 1024.0 * (double)usage.ru_maxrss};
}

// The quickest of five.
static inline cost measure(void (*job)(int count), int count) {
    cost best = measure_once(job, count);
    for (int run = 1; run < 5; run++) {
        cost again = measure_once(job, count);
        best = again.seconds < best.seconds ? again : best;
    }
    return best;
}

static int missed_goals;

static inline void show(const char *what, double figure, const char *goal, bool met) {
    printf("%-62s %7.2f  %s%s\n", what, figure, goal, met ? "" : "  MISSED");
    fflush(stdout);
    missed_goals += !met;
}

#endif
