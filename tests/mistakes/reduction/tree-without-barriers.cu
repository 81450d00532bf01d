// A slip in a sound method scores more than the 45 of one atomic for each value.
// expect: wrong-answer
// origin: k
// score: 55 to 70
#include <wb.h>
__global__ void k(float *d, float *o, int n) {
    __shared__ float p[256];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    p[t] = i < n ? d[i] : 0;
    for (int s = 128; s; s /= 2) {
        if (t < s)
            p[t] += p[t + s];
    }
    if (t == 0)
        atomicAdd(o, p[0]);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &n), *d, *o;
    cudaMalloc(&d, 4 * n);
    cudaMalloc(&o, 4 * n);
    cudaMemset(o, 0, 4 * n);
    cudaMemcpy(d, h, 4 * n, cudaMemcpyHostToDevice);
    k<<<(n + 255) / 256, 256>>>(d, o, n);
    cudaMemcpy(h, o, 4, cudaMemcpyDeviceToHost);
    wbSolution(args, h, 1);
    cudaFree(d);
    cudaFree(o);
}
