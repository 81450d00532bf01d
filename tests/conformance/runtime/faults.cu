// A kernel's fault surfaces at the next call that waits for it, and every later call repeats it.
// cases: null misaligned assert trap
// may find: api out-of-bounds misaligned
#include "show.cuh"
#include <cassert>

// The delay lets the host get past the launch before a real card fails.
__global__ void fail(char how, int *target) {
    for (int i = 0; i < 200; i++)
        __nanosleep(500000);
    assert(how != 'a');
    if (how == 't')
        __trap();
    *target = 1;
}

static void calls_after_the_fault(int *data) {
    int value;
    cudaDeviceProp properties;
    cudaStream_t stream;
    SHOW(cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&data, 4));
    SHOW(cudaStreamCreate(&stream));
    SHOW(fail<<<1, 1>>>(' ', data), cudaPeekAtLastError());
    SHOW(cudaGetDeviceCount(&value));
    SHOW(cudaGetDevice(&value));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
}

int main(int, char **argv) {
    char how = argv[1][0];
    int value = 9, *data = on_device<int>(2);
    fail<<<1, 1>>>(how, how == 'n' ? nullptr : (int *)((char *)data + (how == 'm')));
    SHOW(cudaPeekAtLastError());
    SHOW(cudaMemcpy(&value, data, 4, cudaMemcpyDeviceToHost));
    VALUE(value);
    if (how == 'n')
        calls_after_the_fault(data);
    SHOW(cudaFree(data));
}
