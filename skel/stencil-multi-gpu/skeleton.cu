// Heat spreads over a plate. Each GPU keeps a strip of rows, and gets its halo from its neighbours.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Give this thread's cell the mean of its four neighbours, unless it is on the plate's edge.
}

// Computes plates[1 - now] of every strip from plates[now], halos and all.
static void step(const Strip *strips, int gpus, int columns, int now) {
    //@@ Launch spread on each GPU.
    //@@ Copy the new rows on each side of every cut into the halo of the strip on the other side.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, columns, gpus;
    float *plate = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &columns);
    int steps = wbImport_flag(wbArg_getInputFile(args, 1));
    size_t rowBytes = columns * sizeof(float);
    check(cudaGetDeviceCount(&gpus));
    gpus = min(min(gpus, MOST_GPUS), rows - 2); // each needs a row at least

    Strip strips[MOST_GPUS] = {};
    for (int gpu = 0; gpu < gpus; gpu++) {
        Strip &strip = strips[gpu];
        strip.firstRow = 1 + (rows - 2) * gpu / gpus;
        strip.rows = 1 + (rows - 2) * (gpu + 1) / gpus - strip.firstRow;
        //@@ On this GPU, allocate both arrays, and copy the strip with its halo into each.
    }

    wbTime_start(Compute, "Spreading, and copying back");
    for (int done = 0; done < steps; done++)
        step(strips, gpus, columns, done % 2);
    //@@ Copy each strip's own rows back into plate.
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
