// A comment in brackets names a line for the tests.
#include <cstdio>

__global__ void prepare(int *numbers) {
    numbers[threadIdx.x] = -10 * (int)threadIdx.x;
}

__global__ void reverse(const int *numbers, float *halves, int *total, int count) {
    __shared__ int tile[8];
    int t = threadIdx.y * 4 + threadIdx.x, i = blockIdx.x * 8 + t;
    tile[t] = numbers[i]; // [fill]
    __syncthreads();      // [barrier]
    if (i >= count)       // [guard]
        return;
    halves[i] = tile[7 - t] / 4.f; // [divide]
    atomicAdd(total, 2);           // [count]
}

int main() {
    int *numbers, *total;
    float *halves;
    cudaMalloc(&numbers, 16 * sizeof(int));
    cudaMalloc(&halves, 16 * sizeof(float));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    prepare<<<1, 16>>>(numbers);
    for (int launch = 0; launch < 2; launch++)
        reverse<<<2, dim3(4, 2)>>>(numbers, halves, total, 14);
    cudaDeviceSynchronize();
    cudaFree(numbers);
    cudaFree(halves);
    cudaFree(total);
    puts("done");
}
