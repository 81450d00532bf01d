// Several streams, but next to nothing could run side by side.
//
// variant: token-segment
// expect: rule-unmet
// unmet: Copies can overlap kernels
//
// variant: only-kernels-in-streams
// expect: rule-unmet
// unmet: Copies can overlap kernels
//
// variant: kernels-in-the-default-stream
// expect: rule-unmet
// unmet: Copies can overlap kernels
//
// variant: pageable-result
// expect: rule-unmet
// unmet: Copies can overlap kernels
//
// variant: waits-after-each-segment
// expect: rule-unmet
// unmet: Copies can overlap kernels
//
// variant: idle-second-stream
// expect: rule-unmet
// unmet: Copies can overlap kernels
// score: 45
#include <wb.h>

static bool chosen(const char *variant) {
    return strcmp(getenv("WB_VARIANT"), variant) == 0;
}

__global__ void add(const float *a, const float *b, float *sum, int length) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x)
        sum[i] = a[i] + b[i];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *a = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *b = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    size_t bytes = length * sizeof(float);
    float *hostA, *hostB, *sum, *deviceA, *deviceB, *deviceSum;
    cudaMallocHost(&hostA, bytes);
    cudaMallocHost(&hostB, bytes);
    cudaMallocHost(&sum, bytes);
    memcpy(hostA, a, bytes);
    memcpy(hostB, b, bytes);
    cudaMalloc(&deviceA, bytes);
    cudaMalloc(&deviceB, bytes);
    cudaMalloc(&deviceSum, bytes);
    cudaStream_t streams[3];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);

    auto copyIn = [&](int start, int count, cudaStream_t stream) {
        cudaMemcpyAsync(deviceA + start, hostA + start, 4 * count, cudaMemcpyHostToDevice, stream);
        cudaMemcpyAsync(deviceB + start, hostB + start, 4 * count, cudaMemcpyHostToDevice, stream);
    };
    auto compute = [&](int start, int count, cudaStream_t stream) {
        add<<<4, 256, 0, stream>>>(deviceA + start, deviceB + start, deviceSum + start, count);
    };
    auto copyOut = [&](int start, int count, cudaStream_t stream) {
        cudaMemcpyAsync(sum + start, deviceSum + start, 4 * count, cudaMemcpyDeviceToHost, stream);
    };
    bool onlyKernels = chosen("only-kernels-in-streams");
    int segment = chosen("token-segment") ? max(length - 1, 1) : 4096;
    if (chosen("idle-second-stream")) {
        segment = length;
        compute(0, 0, streams[1]);
    }
    if (chosen("pageable-result"))
        sum = (float *)malloc(bytes);
    if (onlyKernels)
        copyIn(0, length, 0);
    for (int start = 0, turn = 0; start < length; start += segment, turn++) {
        int count = min(segment, length - start);
        cudaStream_t stream = streams[turn % 3];
        if (!onlyKernels)
            copyIn(start, count, stream);
        compute(start, count, chosen("kernels-in-the-default-stream") ? 0 : stream);
        if (!onlyKernels)
            copyOut(start, count, stream);
        if (chosen("waits-after-each-segment"))
            cudaDeviceSynchronize();
    }
    if (onlyKernels)
        copyOut(0, length, 0);
    cudaDeviceSynchronize();
    wbSolution(args, sum, length);
}
