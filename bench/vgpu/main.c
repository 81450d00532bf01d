// The virtual GPU, with every check and counter on, against plain loops and PoCL on one core.
//   vgpu_speed [KERNEL]      with a name, only that kernel at its smaller size
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job.h"

enum { TRIES = 7, MEGABYTE = 1 << 20 };

// Each at its own size, and with ten times the work.
static const struct {
    const char *kernel;
    int sizes[2];
    int dimensions; // of the data
    int order;      // of the work
} WORKLOADS[] = {
    {"matmul", {512, 1104}, 2, 3},       {"vector_add", {1 << 22, 10 << 22}, 1, 1},
    {"convolution", {1024, 3240}, 2, 2}, {"histogram", {1 << 22, 10 << 22}, 1, 1},
    {"scan", {1 << 20, 10 << 20}, 1, 1},
};

// Small whole numbers, so that every order of summing gives the same answer.
static void *random_values(size_t bytes, bool integers) {
    void *values = malloc(bytes);
    for (size_t i = 0; i < bytes / 4; i++) {
        if (integers)
            ((int *)values)[i] = (int)(lrand48() % 256);
        else
            ((float *)values)[i] = (float)(lrand48() % 8);
    }
    return values;
}

static job make_job(const char *kernel, int n, int dimensions) {
    const bool counts = !strcmp(kernel, "histogram"), square = dimensions == 2;
    const size_t bytes = 4UL * n * (square ? n : 1);
    const bool two_inputs = !strcmp(kernel, "matmul") || !strcmp(kernel, "vector_add");
    const unsigned width = square ? 16 : 256, blocks = (n + width - 1) / width;
    job j = {kernel,
             n,
             {counts ? blocks / 64 : blocks, square ? blocks : 1},
             {width, 256 / width},
             {bytes, two_inputs ? bytes : 100, counts ? 1024 : bytes},
             {NULL}};
    for (int i = 0; i < 3; i++)
        j.data[i] = random_values(j.bytes[i], counts);
    return j;
}

static double checked_time(double (*run)(const job *), const job *j, const void *expected) {
    double seconds = run(j);
    if (seconds > 0 && memcmp(expected, j->data[2], j->bytes[2]) != 0) {
        fprintf(stderr, "%s gave a wrong answer\n", j->kernel);
        exit(1);
    }
    return seconds;
}

static void measure(const char *kernel, int n, int dimensions, int order) {
    job j = make_job(kernel, n, dimensions);
    double loop = run_loop(&j);
    void *expected = memcpy(malloc(j.bytes[2]), j.data[2], j.bytes[2]);
    double ours = checked_time(run_virtual_gpu, &j, expected), pocl = INFINITY;
    double memory = device_peak_megabytes();
    double device = (double)(j.bytes[0] + j.bytes[1] + j.bytes[2]) / MEGABYTE;
    // In turns, so that a slow spell of the machine falls on all three.
    for (int i = 0; i < TRIES; i++) {
        loop = fmin(loop, run_loop(&j));
        ours = fmin(ours, checked_time(run_virtual_gpu, &j, expected));
        pocl = fmin(pocl, checked_time(run_pocl, &j, expected));
    }
    printf("%-12s %9d %8.1f %8.2f ", kernel, n, loop * 1e3, ours / loop);
    if (pocl > 0)
        printf("%9.2f", pocl / loop);
    else
        printf("%9s", "-");
    printf(" %9.2f %10.1f %9.1f\n", ours * 1e9 / pow(n, order), device, memory / device);
    free(expected);
}

int main(int argc, char **argv) {
    printf("%-12s %9s %8s %8s %9s %9s %10s %9s\n", "kernel", "n", "loop ms", "wb/loop", "PoCL/loop",
           "ns a unit", "device MB", "memory x");
    for (size_t i = 0; i < 2 * sizeof WORKLOADS / sizeof *WORKLOADS; i++) {
        if (argc > 1 && (i % 2 || strcmp(argv[1], WORKLOADS[i / 2].kernel) != 0))
            continue;
        fflush(stdout);
        // A process for each, so that each has its own peak of memory.
        if (!fork()) {
            measure(WORKLOADS[i / 2].kernel, WORKLOADS[i / 2].sizes[i % 2],
                    WORKLOADS[i / 2].dimensions, WORKLOADS[i / 2].order);
            return 0;
        }
        int status = 1;
        wait(&status);
        if (status)
            return 1;
    }
    return 0;
}
