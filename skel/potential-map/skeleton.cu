// A map of potential: each point sums what the atoms within a cutoff add to it.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define BLOCK_SIDE 16
#define SPACING 0.5F // between points of the map
#define CUTOFF 4.0F  // also the side of a bin

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// The atoms, sorted into squares. Those of bin b are atoms[starts[b]] to atoms[starts[b + 1] - 1].
struct Bins {
    int rows, columns; // bin b is in row b / columns
    int *starts;
    float4 *atoms; // x, y, z, and the charge in w
};

// The row or column of the bins in which a coordinate lies.
__host__ __device__ int binAt(float coordinate) {
    return (int)(coordinate / CUTOFF);
}

// What an atom adds to the point (x, y, 0).
__host__ __device__ float contribution(float4 atom, float x, float y) {
    float dx = x - atom.x, dy = y - atom.y;
    float squared = dx * dx + dy * dy + atom.z * atom.z;
    if (squared >= CUTOFF * CUTOFF)
        return 0;
    float fade = 1 - squared * (1 / (CUTOFF * CUTOFF));
    return atom.w * fade * fade / sqrtf(squared);
}

// Fills in `starts`, which comes as zeros, and `atoms`.
static void sortIntoBins(const float4 *atoms, int atomCount, Bins bins) {
    //@@ Count each bin's atoms, turn the counts into starts, and put each atom in its place.
}

__global__ void gather(Bins bins, float *map, int rows, int columns) {
    //@@ Sum the contributions of the atoms in the point's own bin and in those round it.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int atomCount, fields, sides;
    float *values = (float *)wbImport(wbArg_getInputFile(args, 0), &atomCount, &fields);
    int *size = (int *)wbImport(wbArg_getInputFile(args, 1), &sides, "Integer");
    int rows = size[0], columns = size[1];
    size_t mapBytes = (size_t)rows * columns * sizeof(float);
    float *hostMap = (float *)malloc(mapBytes);

    Bins hostBins = {binAt(rows * SPACING) + 1, binAt(columns * SPACING) + 1, NULL, NULL};
    size_t startBytes = (hostBins.rows * hostBins.columns + 1) * sizeof(int);
    hostBins.starts = (int *)calloc(startBytes, 1);
    hostBins.atoms = (float4 *)calloc(atomCount, sizeof(float4));
    sortIntoBins((const float4 *)values, atomCount, hostBins);

    Bins bins = hostBins;
    float *map;
    check(cudaMalloc(&bins.starts, startBytes));
    check(cudaMalloc(&bins.atoms, atomCount * sizeof(float4)));
    check(cudaMalloc(&map, mapBytes));
    check(cudaMemcpy(bins.starts, hostBins.starts, startBytes, cudaMemcpyHostToDevice));
    check(
        cudaMemcpy(bins.atoms, hostBins.atoms, atomCount * sizeof(float4), cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Summing the potential");
    //@@ Launch gather with a thread for each point.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Summing the potential");

    check(cudaMemcpy(hostMap, map, mapBytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostMap, rows, columns);

    check(cudaFree(bins.starts));
    check(cudaFree(bins.atoms));
    check(cudaFree(map));
    free(hostBins.starts);
    free(hostBins.atoms);
    free(hostMap);
    free(size);
    free(values);
    return 0;
}
