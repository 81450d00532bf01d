#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <sys/socket.h>
#include <unistd.h>

#include "job.h"
#include "kernels.cuh"

static const void *kernel_named(const char *name) {
#define NAMED(kernel)                                                                              \
    { #kernel, (const void *)(kernel) }
    static const std::map<std::string, const void *> KERNELS = {
        NAMED(matmul),     NAMED(untiled_matmul), NAMED(tensor_matmul),
        NAMED(vector_add), NAMED(convolution),    NAMED(histogram),
        NAMED(scan),       NAMED(spmv),           NAMED(mandelbrot)};
    return KERNELS.at(name);
}

void load_kernel(const job *j) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, kernel_named(j->kernel));
}

// It made the socket that the client talks to it by.
static pid_t device_process() {
    for (int descriptor = STDERR_FILENO + 1; descriptor < 64; descriptor++) {
        ucred maker;
        socklen_t size = sizeof maker;
        if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &maker, &size) == 0 &&
            maker.pid != getpid())
            return maker.pid;
    }
    abort();
}

// Another process's clock lags by up to a tick of 4 ms while it runs, and the device looks for the
// next command for a moment before it sleeps.
static double cpu_seconds_of_both(pid_t device) {
    enum { MICROSECONDS_UNTIL_ASLEEP = 300 };
    usleep(MICROSECONDS_UNTIL_ASLEEP);
    clockid_t clock;
    timespec used;
    if (clock_getcpuclockid(device, &clock) != 0 || clock_gettime(clock, &used) != 0)
        abort();
    return cpu_seconds() + used.tv_sec + used.tv_nsec * 1e-9;
}

static double seconds_by_the_clock(pid_t) {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

double device_peak_megabytes() {
    char line[256];
    double kilobytes = 0;
    snprintf(line, sizeof line, "/proc/%d/status", device_process());
    FILE *status = fopen(line, "r");
    while (fgets(line, sizeof line, status))
        sscanf(line, "VmHWM: %lf", &kilobytes);
    fclose(status);
    return kilobytes / 1024;
}

// The memory is fresh each time, so the time includes setting up what the checkers keep about it.
static double run(const job *j, double (*seconds_now)(pid_t device)) {
    void *device[MOST_ARRAYS], *arguments[MOST_ARRAYS + 1];
    int n = j->n;
    memset(j->data[0], 0, j->bytes[0]);
    for (int i = 0; i < j->array_count; i++) {
        cudaMalloc(&device[i], j->bytes[i]);
        cudaMemcpy(device[i], j->data[i], j->bytes[i], cudaMemcpyHostToDevice);
        arguments[i] = &device[i];
    }
    arguments[j->array_count] = &n;
    cudaDeviceSynchronize();
    const pid_t process = device_process();
    double start = seconds_now(process);
    cudaLaunchKernel(kernel_named(j->kernel), dim3(j->grid[0], j->grid[1]),
                     dim3(j->block[0], j->block[1]), arguments);
    cudaDeviceSynchronize();
    double seconds = seconds_now(process) - start;
    cudaMemcpy(j->data[0], device[0], j->bytes[0], cudaMemcpyDeviceToHost);
    for (int i = 0; i < j->array_count; i++)
        cudaFree(device[i]);
    return seconds;
}

double run_virtual_gpu(const job *j) {
    return run(j, cpu_seconds_of_both);
}

double run_virtual_gpu_by_the_clock(const job *j) {
    return run(j, seconds_by_the_clock);
}
