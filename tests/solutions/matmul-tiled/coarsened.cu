// A coarsened product, and runs beside it that the answer does not depend on.
// variant: read-back-each-time
// variant: timed-ten-times
// variant: plain-one-first
// variant: plain-one-afterwards
// variant: stops-unless-both-agree
#include <wb.h>

static bool chosen(const char *variant) {
    return strcmp(getenv("WB_VARIANT"), variant) == 0;
}

static float *upload(const float *host, int count) {
    float *device;
    cudaMalloc(&device, count * sizeof(float));
    cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice);
    return device;
}

static void download(float *host, const float *device, int count) {
    cudaMemcpy(host, device, count * sizeof(float), cudaMemcpyDeviceToHost);
}

enum { TILE = 16 };

__global__ void plain(const float *a, const float *b, float *c, int rows, int inner, int columns) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    if (row >= rows || column >= columns)
        return;
    float sum = 0;
    for (int k = 0; k < inner; k++)
        sum += a[row * inner + k] * b[k * columns + column];
    c[row * columns + column] = sum;
}

// Each thread keeps a 2 x 2 patch of the block's tile in registers.
__global__ void coarsened(const float *a, const float *b, float *c, int rows, int inner,
                          int columns) {
    __shared__ float tileA[2 * TILE][TILE], tileB[TILE][2 * TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * 2 * TILE, left = blockIdx.x * 2 * TILE;
    float sums[2][2] = {};
    for (int start = 0; start < inner; start += TILE) {
        for (int i = 0; i < 2 * TILE; i += TILE) {
            int row = top + i + y, column = left + i + x;
            tileA[i + y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
            tileB[y][i + x] =
                start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
        }
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            for (int i = 0; i < 4; i++)
                sums[i / 2][i % 2] += tileA[i / 2 * TILE + y][k] * tileB[k][i % 2 * TILE + x];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++) {
        int row = top + i / 2 * TILE + y, column = left + i % 2 * TILE + x;
        if (row < rows && column < columns)
            c[row * columns + column] = sums[i / 2][i % 2];
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, inner, columns;
    float *hostA = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &inner);
    float *hostB = (float *)wbImport(wbArg_getInputFile(args, 1), &inner, &columns);
    int count = rows * columns;
    float *answer = (float *)calloc(count, sizeof(float));
    float *other = (float *)calloc(count, sizeof(float));
    float *a = upload(hostA, rows * inner), *b = upload(hostB, inner * columns);
    float *c = upload(answer, count);
    dim3 block(TILE, TILE), grid((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    dim3 coarseGrid((grid.x + 1) / 2, (grid.y + 1) / 2);
    if (chosen("plain-one-first"))
        plain<<<grid, block>>>(a, b, c, rows, inner, columns);
    for (int run = 1; chosen("timed-ten-times") && run < 10; run++)
        coarsened<<<coarseGrid, block>>>(a, b, c, rows, inner, columns);
    for (int run = 0; run < (chosen("read-back-each-time") ? 20 : 1); run++) {
        coarsened<<<coarseGrid, block>>>(a, b, c, rows, inner, columns);
        download(answer, c, count);
    }
    if (!chosen("plain-one-first") && !chosen("timed-ten-times")) {
        plain<<<grid, block>>>(a, b, c, rows, inner, columns);
        download(other, c, count);
    }
    for (int i = 0; chosen("stops-unless-both-agree") && i < count; i++)
        if (!(fabsf(answer[i] - other[i]) < 0.01f))
            return 1;
    wbSolution(args, answer, rows, columns);
}
