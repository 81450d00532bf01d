// Other ways to tile.
// variant: halo-from-global-memory
// variant: a-column-for-each-thread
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

enum { TILE = 8 };

__device__ float pixel(const float *input, int y, int x, int channel, int width, int height) {
    return y >= 0 && y < height && x >= 0 && x < width ? input[(y * width + x) * 3 + channel] : 0;
}

__global__ void cachedHalo(const float *input, const float *mask, float *output, int width,
                           int height) {
    __shared__ float tile[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    tile[threadIdx.y][threadIdx.x] = pixel(input, row, column, blockIdx.z, width, height);
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 25; i++) {
        int down = i / 5 - 2, right = i % 5 - 2;
        unsigned y = threadIdx.y + down, x = threadIdx.x + right;
        sum += mask[i] * (y < TILE && x < TILE ? tile[y][x]
                                               : pixel(input, row + down, column + right,
                                                       blockIdx.z, width, height));
    }
    if (row < height && column < width)
        output[(row * width + column) * 3 + blockIdx.z] = __saturatef(sum);
}

__global__ void coarsened(const float *input, const float *mask, float *output, int width,
                          int height) {
    __shared__ float tile[TILE + 4][TILE + 4];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    for (int y = 0; y < TILE + 4; y++)
        for (int x = threadIdx.x; x < TILE + 4; x += TILE)
            tile[y][x] = pixel(input, top + y - 2, left + x - 2, blockIdx.z, width, height);
    __syncthreads();
    float sums[TILE] = {};
#pragma unroll
    for (int i = 0; i < 25 * TILE; i++)
        sums[i / 25] += mask[i % 25] * tile[i / 25 + i % 25 / 5][threadIdx.x + i % 5];
    for (int y = 0; y < TILE; y++)
        if (top + y < height && left + threadIdx.x < width)
            output[((top + y) * width + left + threadIdx.x) * 3 + blockIdx.z] =
                __saturatef(sums[y]);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t image = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(image), height = wbImage_getHeight(image);
    int depth = wbImage_getChannels(image), count = width * height * depth;
    float *input = upload(wbImage_getData(image), count), *output;
    cudaMalloc(&output, count * sizeof(float));
    cudaMemset(output, 0, count * sizeof(float));
    int maskRows, maskColumns;
    float *hostMask = (float *)wbImport(wbArg_getInputFile(args, 1), &maskRows, &maskColumns);
    float *mask = upload(hostMask, 25);
    dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE, 3);
    if (chosen("halo-from-global-memory"))
        cachedHalo<<<grid, dim3(TILE, TILE)>>>(input, mask, output, width, height);
    else
        coarsened<<<grid, TILE>>>(input, mask, output, width, height);
    download(wbImage_getData(image), output, count);
    wbSolution(args, image);
}
