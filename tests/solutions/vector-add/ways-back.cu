// Ways in which a sum may reach the host.
// variant: managed
// variant: mapped
// variant: copied-twice
// variant: short-on-the-host
// variant: checked-by-the-host
// variant: reads-junk-in-vain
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

__global__ void copy(const float *from, float *to, int length) {
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        to[i] = from[i];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *a = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *b = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    size_t bytes = length * sizeof(float);
    float *deviceA = upload(a, length), *deviceB = upload(b, length);
    float *sum = (float *)malloc(bytes), *deviceSum, *spare;
    cudaMalloc(&spare, bytes);
    if (chosen("managed"))
        cudaMallocManaged(&deviceSum, bytes);
    else if (chosen("mapped"))
        cudaHostAlloc(&deviceSum, bytes, cudaHostAllocMapped);
    else
        cudaMalloc(&deviceSum, bytes);
    if (chosen("reads-junk-in-vain"))
        copy<<<1, 64>>>(spare, deviceSum, length);
    add<<<4, 128>>>(deviceA, deviceB, deviceSum, length);
    cudaDeviceSynchronize();

    if (chosen("managed") || chosen("mapped")) {
        sum = deviceSum;
    } else if (chosen("copied-twice")) {
        cudaMemcpy(spare, deviceSum, bytes, cudaMemcpyDeviceToDevice);
        download(sum, spare, length);
    } else if (chosen("short-on-the-host") && length < 1000) {
        for (int i = 0; i < length; i++)
            sum[i] = a[i] + b[i];
    } else {
        download(sum, deviceSum, length);
    }
    for (int i = 0; chosen("checked-by-the-host") && i < length; i++)
        if (sum[i] != a[i] + b[i])
            return 1;
    wbSolution(args, sum, length);
}
