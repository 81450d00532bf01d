// A kernel in a shared library, which the test loads from Python.
__global__ void overrun(int *values) {
    values[threadIdx.x] = 1; // at: library
}

extern "C" void run(void) {
    int *values;
    cudaMalloc(&values, 31 * sizeof(int));
    overrun<<<1, 32>>>(values);
    cudaFree(values);
}
