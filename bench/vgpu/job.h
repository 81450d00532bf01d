// One kernel on one set of data, and the ways of running it. Each gives the CPU seconds it took.
#ifndef BENCH_VGPU_JOB_H
#define BENCH_VGPU_JOB_H

#include <stddef.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *kernel;
    int n;
    unsigned grid[2], block[2];
    size_t bytes[3]; // of a, b and out
    void *data[3];
} job;

static inline double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

double run_loop(const job *j);
double run_virtual_gpu(const job *j);
double device_peak_megabytes(void); // the device process's, once it has been used
double run_pocl(const job *j);      // 0 where PoCL is not installed

#ifdef __cplusplus
}
#endif

#endif
