// Every pixel comes straight from global memory.
// expect: rule-unmet
// unmet: Tiles pass through shared memory
// score: 45
#include <wb.h>
__global__ void k(const float *in, const float *m, float *out, int W, int H) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, c = blockIdx.z;
    if (x >= W || y >= H)
        return;
    float s = 0;
    for (int j = 0; j < 25; j++) {
        int u = x + j % 5 - 2, v = y + j / 5 - 2;
        if (u >= 0 && v >= 0 && u < W && v < H)
            s += m[j] * in[(v * W + u) * 3 + c];
    }
    out[(y * W + x) * 3 + c] = __saturatef(s);
}
int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t p = wbImport(wbArg_getInputFile(args, 0));
    int r, q, W = wbImage_getWidth(p), H = wbImage_getHeight(p), n = 12 * W * H;
    float *M = (float *)wbImport(wbArg_getInputFile(args, 1), &r, &q), *a, *m, *b;
    cudaMalloc(&a, n);
    cudaMalloc(&b, n);
    cudaMalloc(&m, 100);
    cudaMemcpy(a, wbImage_getData(p), n, cudaMemcpyHostToDevice);
    cudaMemcpy(m, M, 100, cudaMemcpyHostToDevice);
    k<<<dim3((W + 15) / 16, (H + 15) / 16, 3), dim3(16, 16)>>>(a, m, b, W, H);
    cudaMemcpy(wbImage_getData(p), b, n, cudaMemcpyDeviceToHost);
    wbSolution(args, p);
    cudaFree(a);
    cudaFree(b);
    cudaFree(m);
}
