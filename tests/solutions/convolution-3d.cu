// 3D convolution: a 3 x 3 x 3 mask, kept in constant memory, slides through a volume.
#include <wb.h>

#define MASK_WIDTH 3
#define RADIUS (MASK_WIDTH / 2)
#define TILE 6
#define HALO_TILE (TILE + 2 * RADIUS)
#define HEADER 3 // the input and the answer both start with the sizes along z, y and x

__constant__ float mask[MASK_WIDTH][MASK_WIDTH][MASK_WIDTH];

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void convolve(const float *input, float *output, int depth, int height, int width) {
    __shared__ float tile[HALO_TILE][HALO_TILE][HALO_TILE];
    int tx = threadIdx.x, ty = threadIdx.y, tz = threadIdx.z;
    int x = blockIdx.x * TILE + tx - RADIUS;
    int y = blockIdx.y * TILE + ty - RADIUS;
    int z = blockIdx.z * TILE + tz - RADIUS;
    int cell = (z * height + y) * width + x;

    bool inside = z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width;
    tile[tz][ty][tx] = inside ? input[cell] : 0;
    __syncthreads();

    bool inHalo = min(tx, min(ty, tz)) < RADIUS || max(tx, max(ty, tz)) >= RADIUS + TILE;
    if (!inside || inHalo)
        return;
    float sum = 0;
    for (int k = 0; k < MASK_WIDTH; k++)
        for (int j = 0; j < MASK_WIDTH; j++)
            for (int i = 0; i < MASK_WIDTH; i++)
                sum += mask[k][j][i] * tile[tz + k - RADIUS][ty + j - RADIUS][tx + i - RADIUS];
    output[cell] = sum;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length, maskLength;
    float *hostInput = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *hostMask = (float *)wbImport(wbArg_getInputFile(args, 1), &maskLength);
    assert(maskLength == MASK_WIDTH * MASK_WIDTH * MASK_WIDTH);
    int depth = hostInput[0], height = hostInput[1], width = hostInput[2];
    float *hostOutput = (float *)malloc(length * sizeof(float));
    memcpy(hostOutput, hostInput, HEADER * sizeof(float));
    wbLog(TRACE, "The volume is ", depth, " deep, ", height, " high and ", width, " wide");

    size_t bytes = sizeof(float) * depth * height * width;
    float *deviceInput, *deviceOutput;
    check(cudaMalloc(&deviceInput, bytes));
    check(cudaMalloc(&deviceOutput, bytes));
    check(cudaMemcpy(deviceInput, hostInput + HEADER, bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpyToSymbol(mask, hostMask, maskLength * sizeof(float)));

    wbTime_start(Compute, "Convolving");
    dim3 block(HALO_TILE, HALO_TILE, HALO_TILE);
    dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE, (depth + TILE - 1) / TILE);
    convolve<<<grid, block>>>(deviceInput, deviceOutput, depth, height, width);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Convolving");

    check(cudaMemcpy(hostOutput + HEADER, deviceOutput, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostOutput, length);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceOutput));
    free(hostInput);
    free(hostMask);
    free(hostOutput);
    return 0;
}
