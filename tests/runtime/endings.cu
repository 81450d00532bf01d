// The ways in which a program can end, and what its report counts. `at: NAME` marks a line.
#include "cases.cuh"
#include <csignal>
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void spin(volatile int *flag) {
    // clang-format off
    while (*flag == 0) {} // at: endless_kernel
    // clang-format on
}

__global__ void count_for_ever(volatile int *value) {
    for (;;)
        *value = *value + 1;
}

__global__ void increment(int *value) {
    ++*value;
}

static int *zeroed(size_t bytes) {
    int *device;
    cudaMalloc(&device, bytes);
    cudaMemset(device, 0, bytes);
    return device;
}

static void make_a_finding() {
    cudaSetDevice(1);
}

CASE(endless_kernel) {
    make_a_finding();
    spin<<<1, 1>>>(zeroed(4));
    cudaDeviceSynchronize();
    puts("not reached");
}

CASE(terminated_in_a_kernel) {
    make_a_finding();
    static timer_t timer;
    sigevent event = {};
    event.sigev_signo = SIGTERM;
    itimerspec soon = {{}, {0, 200'000'000}};
    count_for_ever<<<1, 1>>>(zeroed(4));
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &soon, nullptr);
    cudaDeviceSynchronize();
}

CASE(terminated_on_the_host) {
    increment<<<1, 1>>>(zeroed(4));
    raise(SIGTERM); // at: terminated_on_the_host
}

CASE(killed) {
    make_a_finding();
    raise(SIGKILL);
}

CASE(null_pointer) {
    make_a_finding();
    int *volatile nothing = nullptr;
    *nothing = 1; // at: null_pointer
}

CASE(bad_host_buffer) {
    cudaMemcpy((void *)0x100000, zeroed(4), 4, cudaMemcpyDeviceToHost); // at: bad_host_buffer
}

static void large_array() {
    // clang-format off
    volatile char array[64 << 20]; array[0] = 1; printf("%d", array[0]); // at: stack_overflow
    // clang-format on
}

CASE(stack_overflow) {
    void (*volatile call)() = large_array;
    call();
}

CASE(aborted) {
    assert(fixed); // at: aborted
}

CASE(gives_up) {
    zeroed(4);
    exit(3);
}

CASE(forks) {
    int *device = zeroed(4);
    if (fork() == 0)
        exit(0);
    wait(nullptr);
    cudaFree(device);
}

CASE(sharing) {
    puts("before");
    cudaIpcCloseMemHandle(nullptr); // at: sharing
}

CASE(semaphores) {
    cudaSignalExternalSemaphoresAsync(nullptr, nullptr, 0);
}

CASE(large_allocation) {
    zeroed(1 << 30);
}

CASE(driver) {
    cuIpcCloseMemHandle(0);
}

CASE(traffic) {
    int host[25] = {}, *a = zeroed(100), *b = zeroed(100);
    cudaStream_t used, idle;
    cudaStreamCreate(&used);
    cudaStreamCreate(&idle);
    cudaMemcpy(a, host, 100, cudaMemcpyHostToDevice);
    cudaMemcpyAsync(b, a, 40, cudaMemcpyDefault, used);
    cudaStreamSynchronize(used);
    cudaMemcpy2D(host, 8, b, 20, 8, 3, cudaMemcpyDeviceToHost);
    cudaStreamSynchronize(idle);
    cudaDeviceReset();
}

CASE(many_launches) {
    int *device = zeroed(4), total;
    for (int i = 0; i < 100000; i++)
        increment<<<1, 1>>>(device);
    cudaMemcpy(&total, device, 4, cudaMemcpyDeviceToHost);
    printf("%d\n", total);
    cudaFree(device);
}
