// Each block loads a cube with its halo.
#include <wb.h>

static float *upload(const float *host, int count) {
    float *device;
    cudaMalloc(&device, count * sizeof(float));
    cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice);
    return device;
}

static void download(float *host, const float *device, int count) {
    cudaMemcpy(host, device, count * sizeof(float), cudaMemcpyDeviceToHost);
}

enum { SIDE = 8, INNER = SIDE - 2 };

__global__ void stencil(const float *input, float *output, int width, int height, int depth) {
    __shared__ float cube[SIDE][SIDE][SIDE];
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    int k = blockIdx.x * INNER + x, j = blockIdx.y * INNER + y, i = blockIdx.z * INNER + z;
    int cell = (i * width + j) * depth + k;
    if (i < height && j < width && k < depth)
        cube[z][y][x] = input[cell];
    __syncthreads();
    if (min(x, min(y, z)) == 0 || max(x, max(y, z)) > INNER || i >= height - 1 || j >= width - 1 ||
        k >= depth - 1)
        return;
    float around = cube[z - 1][y][x] + cube[z + 1][y][x] + cube[z][y - 1][x] + cube[z][y + 1][x] +
                   cube[z][y][x - 1] + cube[z][y][x + 1];
    output[cell] = fminf(fmaxf(around - 6 * cube[z][y][x], 0), 255);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t image = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(image), height = wbImage_getHeight(image);
    int depth = wbImage_getChannels(image), count = width * height * depth;
    float *input = upload(wbImage_getData(image), count), *output;
    cudaMalloc(&output, count * sizeof(float));
    cudaMemset(output, 0, count * sizeof(float));
    dim3 grid(depth / INNER + 1, width / INNER + 1, height / INNER + 1);
    stencil<<<grid, dim3(SIDE, SIDE, SIDE)>>>(input, output, width, height, depth);
    download(wbImage_getData(image), output, count);
    wbSolution(args, image);
}
