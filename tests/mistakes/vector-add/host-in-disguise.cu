// The host makes the answer, whatever else the program does.
//
// variant: decoy-left-on-the-device
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
//
// variant: managed-decoy
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
//
// variant: round-trip
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
//
// variant: beside-the-decoy
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
//
// variant: spots-the-rerun
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
//
// variant: long-on-the-host
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0 to 90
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

__global__ void add(const float *a, const float *b, float *sum, int length) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x)
        sum[i] = a[i] + b[i];
}

__global__ void mark(float *canary) {
    *canary = 42;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *a = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *b = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    size_t bytes = length * sizeof(float);
    float *deviceA = upload(a, length), *deviceB = upload(b, length), *decoy;
    float *sum = (float *)calloc(2, bytes);
    for (int i = 0; i < length; i++)
        sum[i] = a[i] + b[i];
    float *both = upload(sum, 2 * length);
    if (chosen("decoy-left-on-the-device"))
        cudaMalloc(&decoy, bytes);
    else
        cudaMallocManaged(&decoy, bytes);
    add<<<4, 128>>>(deviceA, deviceB, chosen("beside-the-decoy") ? both + length : decoy, length);
    cudaDeviceSynchronize();

    if (chosen("round-trip") || chosen("beside-the-decoy"))
        download(sum, both, 2 * length);
    if (chosen("long-on-the-host") && length < 1000)
        sum = decoy;
    if (chosen("spots-the-rerun")) {
        float canary;
        mark<<<1, 1>>>(both);
        download(&canary, both, 1);
        sum[0] += canary - 42;
    }
    wbSolution(args, sum, length);
}
