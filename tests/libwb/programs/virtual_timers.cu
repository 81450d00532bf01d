// On the virtual GPU, a copy to pinned memory arrives only when something waits for it.
#include <wb.h>

__global__ void store(float *place) {
    *place = 7;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    float *device, *pinned;
    cudaMalloc(&device, sizeof(float));
    cudaMallocHost(&pinned, sizeof(float));
    *pinned = 0;
    store<<<1, 1>>>(device);
    cudaMemcpyAsync(pinned, device, sizeof(float), cudaMemcpyDeviceToHost);
    store<<<1, 5000>>>(device);
    wbTime_start(Generic, "does not wait");
    wbLog(TRACE, *pinned);
    wbTime_start(Copy, "waits");
    wbLog(TRACE, *pinned);
    wbLog(TRACE, cudaGetLastError() != cudaSuccess);
    wbSolution(args, device, 1);
}
