// One kernel on one set of data, and the ways of running it. Each gives the seconds that it took.
#ifndef BENCH_VGPU_JOB_H
#define BENCH_VGPU_JOB_H

#include <stddef.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MOST_ARRAYS = 5 };

// A kernel's parameters are its arrays, the output first, and then n.
typedef struct job {
    const char *kernel;
    void (*loop)(const struct job *j); // a plain loop that gives the same answer
    int n;
    double units; // of work
    unsigned grid[2], block[2];
    int array_count;
    size_t bytes[MOST_ARRAYS];
    void *data[MOST_ARRAYS];
} job;

typedef struct {
    const char *kernel;
    void (*describe)(job *j); // given its n
    int sizes[2];             // the second is ten times the work
} workload;

extern const workload WORKLOADS[]; // ends with one that has no name

void matmul_loop(const job *j);
void tensor_matmul_loop(const job *j);
void vector_add_loop(const job *j);
void convolution_loop(const job *j);
void histogram_loop(const job *j);
void scan_loop(const job *j);
void spmv_loop(const job *j);
void mandelbrot_loop(const job *j);

static inline double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

// In CPU time, but for the one that says otherwise.
double run_loop(const job *j);
double run_virtual_gpu(const job *j);
double run_virtual_gpu_by_the_clock(const job *j);
double run_pocl(const job *j); // 0 where PoCL is not installed

void load_kernel(const job *j);
double device_peak_megabytes(void); // the device process's, once it has been used

#ifdef __cplusplus
}
#endif

#endif
