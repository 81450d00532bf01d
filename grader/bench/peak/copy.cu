// What this card's memory can do. wb times the copies; this prints the bytes read and written.
#include <cstdio>

int main() {
    const size_t size = 256 << 20;
    const int repeats = 40;
    char *from, *to;
    cudaMalloc(&from, size);
    cudaMalloc(&to, size);
    for (int i = 0; i < repeats; i++)
        cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
    cudaDeviceSynchronize();
    if (cudaError_t error = cudaGetLastError()) {
        puts(cudaGetErrorString(error));
        return 1;
    }
    printf("%.0f\n", 2.0 * size * repeats);
}
