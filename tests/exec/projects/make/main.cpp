// Right for 32 or 64 values. Fewer overrun the array, and more overrun the copy.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime_api.h>

void scale(float *values, int count, float factor);

int main(int argc, char **argv) {
    const int count = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 64;
    const size_t bytes = count * sizeof(float);
    float values[128] = {21};
    void *device = nullptr;
    cudaMalloc(&device, count <= 64 ? bytes : 64 * sizeof(float));
    cudaMemcpy(device, values, bytes, cudaMemcpyHostToDevice); // planted: more than was allocated
    scale(static_cast<float *>(device), count, 2);
    cudaMemcpy(values, device, sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(device);
    std::printf("result %g\n", values[0]);
}
