// expect: rule-unmet
// unmet: Tiles pass through shared memory
// score: 45
#include <wb.h>
// No shared memory, no barrier: each thread takes a 2 x 2 patch.
__global__ void mm(const float *a, const float *b, float *c, int M, int K, int N) {
    int r = 2 * (blockIdx.y * 16 + threadIdx.y), q = 2 * (blockIdx.x * 16 + threadIdx.x);
    if (r >= M || q >= N)
        return;
    bool r1 = r + 1 < M, q1 = q + 1 < N;
    float s00 = 0, s01 = 0, s10 = 0, s11 = 0;
    for (int k = 0; k < K; k++) {
        float a0 = a[r * K + k], a1 = r1 ? a[(r + 1) * K + k] : 0, b0 = b[k * N + q],
              b1 = q1 ? b[k * N + q + 1] : 0;
        s00 += a0 * b0;
        s01 += a0 * b1;
        s10 += a1 * b0;
        s11 += a1 * b1;
    }
    c[r * N + q] = s00;
    if (q1)
        c[r * N + q + 1] = s01;
    if (r1)
        c[(r + 1) * N + q] = s10;
    if (r1 && q1)
        c[(r + 1) * N + q + 1] = s11;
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
