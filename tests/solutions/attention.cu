// Attention: each query's answer is a mean of the values, weighted by how well their keys match it.
#include <float.h>
#include <wb.h>

#define WIDEST 64 // columns of a query, a key or a value
#define TILE 32   // keys at a time: one for each lane of a warp
#define WARPS 8   // in a block: one for each query

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// These give every lane of a warp the result over all of its lanes.
__device__ float warpLargest(float value) {
    for (int other = 16; other > 0; other /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0U, value, other));
    return value;
}

__device__ float warpSum(float value) {
    for (int other = 16; other > 0; other /= 2)
        value += __shfl_xor_sync(~0U, value, other);
    return value;
}

__global__ void attend(const float *queries, const float *keys, const float *values, float *output,
                       int queryCount, int keyCount, int width) {
    // A row of keys has one more column, so that the lanes' keys lie in different banks.
    __shared__ float ownQueries[WARPS][WIDEST], keyTile[TILE][WIDEST + 1], valueTile[TILE][WIDEST];
    int lane = threadIdx.x, warp = threadIdx.y, query = blockIdx.x * WARPS + warp;
    for (int i = lane; i < width; i += 32)
        ownQueries[warp][i] = query < queryCount ? queries[query * width + i] : 0;

    float scale = 1 / sqrtf(width), largest = -FLT_MAX, sum = 0, totals[WIDEST / 32] = {0};
    for (int first = 0; first < keyCount; first += TILE) {
        int count = min(TILE, keyCount - first);
        for (int i = warp * 32 + lane; i < count * width; i += WARPS * 32) {
            keyTile[i / width][i % width] = keys[first * width + i];
            valueTile[i / width][i % width] = values[first * width + i];
        }
        __syncthreads();

        float score = -FLT_MAX;
        if (lane < count) {
            score = 0;
            for (int i = 0; i < width; i++)
                score += ownQueries[warp][i] * keyTile[lane][i];
            score *= scale;
        }
        float newLargest = fmaxf(largest, warpLargest(score));
        float shrink = expf(largest - newLargest), weight = expf(score - newLargest);
        largest = newLargest;
        sum = sum * shrink + warpSum(weight);
        for (int part = 0; part < WIDEST / 32; part++)
            totals[part] *= shrink;
        for (int key = 0; key < count; key++) {
            float itsWeight = __shfl_sync(~0U, weight, key);
            for (int part = 0; part < WIDEST / 32; part++)
                if (part * 32 + lane < width)
                    totals[part] += itsWeight * valueTile[key][part * 32 + lane];
        }
        __syncthreads(); // before the next tile takes their place
    }
    for (int part = 0; part < WIDEST / 32; part++)
        if (query < queryCount && part * 32 + lane < width)
            output[query * width + part * 32 + lane] = totals[part] / sum;
}

static float *upload(const char *file, int *rows, int *columns) {
    float *host = (float *)wbImport(file, rows, columns), *device;
    size_t bytes = (size_t)*rows * *columns * sizeof(float);
    check(cudaMalloc(&device, bytes));
    check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    free(host);
    return device;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int queryCount, keyCount, width;
    float *queries = upload(wbArg_getInputFile(args, 0), &queryCount, &width);
    float *keys = upload(wbArg_getInputFile(args, 1), &keyCount, &width);
    float *values = upload(wbArg_getInputFile(args, 2), &keyCount, &width);
    size_t bytes = (size_t)queryCount * width * sizeof(float);
    float *hostOutput = (float *)malloc(bytes), *output;
    check(cudaMalloc(&output, bytes));

    wbTime_start(Compute, "Attention");
    int blocks = (queryCount + WARPS - 1) / WARPS;
    attend<<<blocks, dim3(32, WARPS)>>>(queries, keys, values, output, queryCount, keyCount, width);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Attention");

    check(cudaMemcpy(hostOutput, output, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostOutput, queryCount, width);

    check(cudaFree(queries));
    check(cudaFree(keys));
    check(cudaFree(values));
    check(cudaFree(output));
    free(hostOutput);
    return 0;
}
