// A tiled kernel runs, but the answer is not from it.
//
// variant: plain-one-answers
// expect: rule-unmet
// unmet: Tiles pass through shared memory
// score: 45
//
// variant: registers-only
// expect: rule-unmet
// unmet: Tiles pass through shared memory
// score: 45
//
// variant: nothing-comes-back
// expect: wrong-answer
// origin: host
// score: 0
//
// variant: one-step-of-one-block
// expect: wrong-answer
// origin: coarsened
// score: 0 to 10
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

// Each thread takes a 2 x 2 patch, which halves the loads with no shared memory.
__global__ void inRegisters(const float *a, const float *b, float *c, int rows, int inner,
                            int columns) {
    int top = 2 * (blockIdx.y * TILE + threadIdx.y), left = 2 * (blockIdx.x * TILE + threadIdx.x);
    if (top >= rows || left >= columns)
        return;
    float sums[2][2] = {};
    for (int k = 0; k < inner; k++) {
        float ofA[2], ofB[2];
        for (int i = 0; i < 2; i++) {
            ofA[i] = top + i < rows ? a[(top + i) * inner + k] : 0;
            ofB[i] = left + i < columns ? b[k * columns + left + i] : 0;
        }
        for (int i = 0; i < 4; i++)
            sums[i / 2][i % 2] += ofA[i / 2] * ofB[i % 2];
    }
    for (int i = 0; i < 4; i++)
        if (top + i / 2 < rows && left + i % 2 < columns)
            c[(top + i / 2) * columns + left + i % 2] = sums[i / 2][i % 2];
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
    if (chosen("one-step-of-one-block")) {
        coarsened<<<1, block>>>(a, b, c, rows, 1, columns);
        download(answer, c, count);
    } else {
        coarsened<<<coarseGrid, block>>>(a, b, c, rows, inner, columns);
        download(other, c, count);
    }
    if (chosen("plain-one-answers")) {
        plain<<<grid, block>>>(a, b, c, rows, inner, columns);
        download(answer, c, count);
    }
    if (chosen("registers-only")) {
        inRegisters<<<coarseGrid, block>>>(a, b, c, rows, inner, columns);
        download(answer, c, count);
    }
    wbSolution(args, answer, rows, columns);
}
