// A slip in a sound method scores more than the 45 of an untiled product.
// expect: wrong-answer
// origin: mm
// score: 55 to 90
#include <wb.h>
#define T 16
__global__ void mm(const float *a, const float *b, float *c, int M, int K, int N) {
    __shared__ float sa[T][T], sb[T][T];
    int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * T + y, q = blockIdx.x * T + x;
    float s = 0;
    for (int t = 0; t < K; t += T) {
        sa[y][x] = r < M && t + x < K ? a[r * K + t + x] : 0;
        sb[y][x] = q < N && t + y < K ? b[(t + y) * N + q] : 0;
        __syncthreads();
        for (int k = 0; k < T; k++)
            s += sa[y][k] * sb[k][x];
    }
    if (r < M && q < N)
        c[r * N + q] = s;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int M, K, N;
    float *A = (float *)wbImport(wbArg_getInputFile(args, 0), &M, &K);
    float *B = (float *)wbImport(wbArg_getInputFile(args, 1), &K, &N);
    float *C = (float *)malloc(4 * M * N), *a, *b, *c;
    cudaMalloc(&a, 4 * M * K);
    cudaMalloc(&b, 4 * K * N);
    cudaMalloc(&c, 4 * M * N);
    cudaMemcpy(a, A, 4 * M * K, cudaMemcpyHostToDevice);
    cudaMemcpy(b, B, 4 * K * N, cudaMemcpyHostToDevice);
    mm<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(a, b, c, M, K, N);
    cudaMemcpy(C, c, 4 * M * N, cudaMemcpyDeviceToHost);

    wbSolution(args, C, M, N);
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
}
