// Heat spreads over a plate. Each GPU keeps a strip of rows, and gets its halo from its neighbours.
#include <wb.h>

#define BLOCK_SIZE 256
#define MOST_GPUS 8

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// One GPU's part of the plate. In its arrays, row 0 and row `rows + 1` are the halo.
struct Strip {
    int firstRow, rows; // those that it computes
    float *plates[2];   // a step reads one, and writes the other
};

__global__ void spread(const float *plate, float *next, int rows, int columns) {
    int cell = blockIdx.x * BLOCK_SIZE + threadIdx.x, column = cell % columns;
    int i = columns + cell; // after the halo
    if (cell < rows * columns && column > 0 && column < columns - 1)
        next[i] = (plate[i - columns] + plate[i + columns] + plate[i - 1] + plate[i + 1]) / 4;
}

// Computes plates[1 - now] of every strip from plates[now], halos and all.
static void step(const Strip *strips, int gpus, int columns, int now) {
    for (int gpu = 0; gpu < gpus; gpu++) {
        const Strip &strip = strips[gpu];
        int blocks = (strip.rows * columns + BLOCK_SIZE - 1) / BLOCK_SIZE;
        check(cudaSetDevice(gpu));
        spread<<<blocks, BLOCK_SIZE>>>(strip.plates[now], strip.plates[1 - now], strip.rows,
                                       columns);
        check(cudaGetLastError());
    }
    size_t rowBytes = columns * sizeof(float);
    for (int gpu = 0; gpu + 1 < gpus; gpu++) {
        float *lastAbove = strips[gpu].plates[1 - now] + strips[gpu].rows * columns;
        float *firstBelow = strips[gpu + 1].plates[1 - now] + columns;
        check(cudaMemcpyPeer(firstBelow - columns, gpu + 1, lastAbove, gpu, rowBytes));
        check(cudaMemcpyPeer(lastAbove + columns, gpu, firstBelow, gpu + 1, rowBytes));
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, columns, gpus;
    float *plate = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &columns);
    int steps = wbImport_flag(wbArg_getInputFile(args, 1));
    size_t rowBytes = columns * sizeof(float);
    check(cudaGetDeviceCount(&gpus));
    gpus = min(min(gpus, MOST_GPUS), rows - 2); // each needs a row at least

    Strip strips[MOST_GPUS];
    for (int gpu = 0; gpu < gpus; gpu++) {
        Strip &strip = strips[gpu];
        strip.firstRow = 1 + (rows - 2) * gpu / gpus;
        strip.rows = 1 + (rows - 2) * (gpu + 1) / gpus - strip.firstRow;
        size_t bytes = (strip.rows + 2) * rowBytes;
        check(cudaSetDevice(gpu));
        for (int side = 0; side < 2; side++) {
            check(cudaMalloc(&strip.plates[side], bytes));
            check(cudaMemcpy(strip.plates[side], plate + (strip.firstRow - 1) * columns, bytes,
                             cudaMemcpyHostToDevice));
        }
    }

    wbTime_start(Compute, "Spreading, and copying back");
    for (int done = 0; done < steps; done++)
        step(strips, gpus, columns, done % 2);
    for (int gpu = 0; gpu < gpus; gpu++) {
        const Strip &strip = strips[gpu];
        check(cudaSetDevice(gpu));
        check(cudaMemcpy(plate + strip.firstRow * columns, strip.plates[steps % 2] + columns,
                         strip.rows * rowBytes, cudaMemcpyDeviceToHost));
    }
    wbTime_stop(Compute, "Spreading, and copying back");
    wbLog(TRACE, gpus, " GPUs, and rows of ", rowBytes, " bytes");
    wbSolution(args, plate, rows, columns);

    for (int gpu = 0; gpu < gpus; gpu++) {
        check(cudaFree(strips[gpu].plates[0]));
        check(cudaFree(strips[gpu].plates[1]));
    }
    free(plate);
    return 0;
}
