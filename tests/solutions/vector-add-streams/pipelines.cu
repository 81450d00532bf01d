// Other ways to let copies overlap kernels.
// variant: two-halves
// variant: a-stream-for-each-stage
// variant: waits-before-reusing-a-stream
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
    cudaEvent_t done;
    cudaEventCreate(&done);
    int segment = chosen("two-halves") ? (length + 1) / 2 : 4096;
    for (int start = 0, turn = 0; start < length; start += segment, turn++) {
        int count = min(segment, length - start);
        if (chosen("a-stream-for-each-stage")) {
            copyIn(start, count, streams[0]);
            cudaEventRecord(done, streams[0]);
            cudaStreamWaitEvent(streams[1], done);
            compute(start, count, streams[1]);
            cudaEventRecord(done, streams[1]);
            cudaStreamWaitEvent(streams[2], done);
            copyOut(start, count, streams[2]);
            continue;
        }
        cudaStream_t stream = streams[turn % 2];
        if (chosen("waits-before-reusing-a-stream"))
            cudaStreamSynchronize(stream);
        copyIn(start, count, stream);
        compute(start, count, stream);
        copyOut(start, count, stream);
    }
    cudaDeviceSynchronize();
    wbSolution(args, sum, length);
}
