// Seven-point stencil: each inner cell of a volume is compared with its six neighbours.
#include <wb.h>

#define TILE 16
#define HALO_TILE (TILE + 2)

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// Cell (i, j, k) is at (i * width + j) * depth + k. The output starts as zeros.
__global__ void stencil(const float *input, float *output, int width, int height, int depth) {
    __shared__ float plane[HALO_TILE][HALO_TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int k = blockIdx.x * TILE + x, j = blockIdx.y * TILE + y;
    bool exists = j < width && k < depth;
    bool computes = x > 0 && x <= TILE && y > 0 && y <= TILE && j < width - 1 && k < depth - 1;
    int step = width * depth, cell = j * depth + k;

    float before = 0, current = exists ? input[cell] : 0;
    for (int i = 0; i < height - 1; i++, cell += step) {
        float after = exists ? input[cell + step] : 0;
        plane[y][x] = current;
        __syncthreads(); // the plane is full
        if (computes && i > 0) {
            float around = plane[y][x - 1] + plane[y][x + 1] + plane[y - 1][x] + plane[y + 1][x];
            output[cell] = fminf(fmaxf(around + before + after - 6 * current, 0), 255);
        }
        __syncthreads(); // nobody still reads it
        before = current;
        current = after;
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t input = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(input);
    int height = wbImage_getHeight(input);
    int depth = wbImage_getChannels(input);
    wbImage_t output = wbImage_new(width, height, depth);
    wbLog(TRACE, "The volume is ", width, " wide, ", height, " high and ", depth, " deep");

    size_t bytes = sizeof(float) * width * height * depth;
    float *deviceInput, *deviceOutput;
    check(cudaMalloc(&deviceInput, bytes));
    check(cudaMalloc(&deviceOutput, bytes));
    check(cudaMemcpy(deviceInput, wbImage_getData(input), bytes, cudaMemcpyHostToDevice));
    check(cudaMemset(deviceOutput, 0, bytes));

    wbTime_start(Compute, "Applying the stencil");
    dim3 grid((depth + TILE - 1) / TILE, (width + TILE - 1) / TILE);
    stencil<<<grid, dim3(HALO_TILE, HALO_TILE)>>>(deviceInput, deviceOutput, width, height, depth);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Applying the stencil");

    check(cudaMemcpy(wbImage_getData(output), deviceOutput, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, output);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceOutput));
    wbImage_delete(input);
    wbImage_delete(output);
    return 0;
}
