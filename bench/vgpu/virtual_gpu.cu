#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/socket.h>
#include <unistd.h>

#include "job.h"
#include "kernels.cuh"

static const void *kernel_named(const char *name) {
    return !strcmp(name, "matmul")        ? (const void *)matmul
           : !strcmp(name, "vector_add")  ? (const void *)vector_add
           : !strcmp(name, "convolution") ? (const void *)convolution
           : !strcmp(name, "histogram")   ? (const void *)histogram
                                          : (const void *)scan;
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

static double cpu_seconds_of_both(pid_t device) {
    clockid_t clock;
    timespec used;
    if (clock_getcpuclockid(device, &clock) != 0 || clock_gettime(clock, &used) != 0)
        abort();
    return cpu_seconds() + used.tv_sec + used.tv_nsec * 1e-9;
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
double run_virtual_gpu(const job *j) {
    void *device[3];
    int n = j->n;
    memset(j->data[2], 0, j->bytes[2]);
    for (int i = 0; i < 3; i++) {
        cudaMalloc(&device[i], j->bytes[i]);
        cudaMemcpy(device[i], j->data[i], j->bytes[i], cudaMemcpyHostToDevice);
    }
    void *arguments[] = {&device[0], &device[1], &device[2], &n};
    const pid_t process = device_process();
    double start = cpu_seconds_of_both(process);
    cudaLaunchKernel(kernel_named(j->kernel), dim3(j->grid[0], j->grid[1]),
                     dim3(j->block[0], j->block[1]), arguments);
    cudaDeviceSynchronize();
    double seconds = cpu_seconds_of_both(process) - start;
    cudaMemcpy(j->data[2], device[2], j->bytes[2], cudaMemcpyDeviceToHost);
    for (void *memory : device)
        cudaFree(memory);
    return seconds;
}
