// Every neighbour comes straight from global memory.
//
// variant: many-threads
// expect: rule-unmet
// unmet: Tiles pass through shared memory
// score: 45
//
// variant: one-thread
// expect: rule-unmet
// unmet: Kernels do the work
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

__global__ void stencil(const float *input, float *output, int width, int height, int depth,
                        int workers) {
    int plane = width * depth, me = blockIdx.x * blockDim.x + threadIdx.x;
    for (int cell = me; me < workers && cell < height * plane; cell += workers) {
        int i = cell / plane, j = cell / depth % width, k = cell % depth;
        if (i == 0 || j == 0 || k == 0 || i == height - 1 || j == width - 1 || k == depth - 1)
            continue;
        const float *at = input + cell;
        float around = at[-1] + at[1] + at[-depth] + at[depth] + at[-plane] + at[plane];
        output[cell] = fminf(fmaxf(around - 6 * *at, 0), 255);
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    wbImage_t image = wbImport(wbArg_getInputFile(args, 0));
    int width = wbImage_getWidth(image), height = wbImage_getHeight(image);
    int depth = wbImage_getChannels(image), count = width * height * depth;
    float *input = upload(wbImage_getData(image), count), *output;
    cudaMalloc(&output, count * sizeof(float));
    cudaMemset(output, 0, count * sizeof(float));
    stencil<<<4, 256>>>(input, output, width, height, depth, chosen("one-thread") ? 1 : 1024);
    download(wbImage_getData(image), output, count);
    wbSolution(args, image);
}
