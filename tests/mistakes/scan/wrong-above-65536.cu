// expect: wrong-answer
// origin: sec
// The totals are scanned by one block of 256, so this is wrong above 65,536 values.
#include <wb.h>
__global__ void sec(float *v, float *tot, int n) {
    __shared__ float p[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    p[t] = i < n ? v[i] : 0;
    for (int s = 1; s < 256; s *= 2) {
        __syncthreads();
        float x = t >= s ? p[t - s] : 0;
        __syncthreads();
        p[t] += x;
    }
    if (i < n)
        v[i] = p[t];
    if (tot && t == 255)
        tot[blockIdx.x] = p[t];
}
__global__ void add(float *v, float *tot, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (blockIdx.x && i < n)
        v[i] += tot[blockIdx.x - 1];
}
int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &n), *v, *tot;
    int g = (n + 255) / 256;
    cudaMalloc(&v, 4 * n);
    cudaMalloc(&tot, 4 * g);
    cudaMemcpy(v, h, 4 * n, cudaMemcpyHostToDevice);
    sec<<<g, 256>>>(v, tot, n);
    sec<<<1, 256>>>(tot, 0, g);
    add<<<g, 256>>>(v, tot, n);
    cudaMemcpy(h, v, 4 * n, cudaMemcpyDeviceToHost);
    wbSolution(args, h, n);
    cudaFree(v);
    cudaFree(tot);
}
