// Each argument is a way to behave.
#include <csignal>
#include <cstdio>
#include <cuda.h>
#include <string>
#include <unistd.h>

__global__ void fill(int *values) {
    values[threadIdx.x] = 1; // planted: too many threads
}

__global__ void add(int *total) {
    *total += 1; // planted: not atomic
}

int main(int argc, char **argv) {
    int *values = nullptr;
    cudaMalloc(&values, 8 * sizeof(int));
    fill<<<1, 8>>>(values);
    for (int i = 1; i < argc; i++) {
        const std::string way = argv[i];
        if (way == "overrun")
            fill<<<1, 9>>>(values);
        if (way == "race")
            add<<<2, 1>>>(values);
        cudaDeviceSynchronize();
        if (way == "kill")
            std::raise(SIGKILL);
        if (way == "abort")
            std::abort(); // planted: a crash
        if (way == "driver")
            cuIpcCloseMemHandle(0);
        if (way == "wait") {
            std::puts("waiting");
            std::fflush(stdout);
            pause();
        }
    }
    cudaFree(values);
}
