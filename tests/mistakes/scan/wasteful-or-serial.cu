// Right sums, by too many additions or too long a chain of them.
//
// variant: every-place-at-every-stride
// expect: rule-unmet
// unmet: The scan is parallel and work-efficient
//
// variant: a-thread-for-each-section
// expect: rule-unmet
// unmet: The scan is parallel and work-efficient
//
// variant: a-block-of-idle-threads-for-each-section
// expect: rule-unmet
// unmet: The scan is parallel and work-efficient
//
// variant: a-launch-for-each-stride
// expect: rule-unmet
// unmet: The scan is parallel and work-efficient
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

enum { SECTION = 256 };

__global__ void everyStride(float *values, float *totals, int length) {
    __shared__ float section[SECTION];
    int t = threadIdx.x, i = blockIdx.x * SECTION + t;
    section[t] = i < length ? values[i] : 0;
    for (int stride = 1; stride < SECTION; stride *= 2) {
        __syncthreads();
        float sum = t >= stride ? section[t] + section[t - stride] : 0;
        __syncthreads();
        if (t >= stride)
            section[t] = sum;
    }
    if (i < length)
        values[i] = section[t];
    if (t == SECTION - 1)
        totals[blockIdx.x] = section[t];
}

__device__ void scanAlone(float *values, float *totals, int length, int section) {
    float sum = 0;
    for (int i = section * SECTION; i < min(length, (section + 1) * SECTION); i++)
        totals[section] = values[i] = sum += values[i];
}

__global__ void byThreads(float *values, float *totals, int length) {
    scanAlone(values, totals, length, blockIdx.x * blockDim.x + threadIdx.x);
}

__global__ void byFirstThreads(float *values, float *totals, int length) {
    if (threadIdx.x == 0)
        scanAlone(values, totals, length, blockIdx.x);
}

__global__ void addAtStride(const float *values, float *sums, int length, int stride) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length)
        sums[i] = values[i] + (i >= stride ? values[i - stride] : 0);
}

__global__ void addTotals(float *values, const float *totals, int length) {
    int i = blockIdx.x * SECTION + threadIdx.x;
    if (blockIdx.x > 0 && i < length)
        values[i] += totals[blockIdx.x - 1];
}

static void scan(float *values, int length) {
    int sections = (length + SECTION - 1) / SECTION;
    float *totals;
    cudaMalloc(&totals, sections * sizeof(float));
    if (chosen("every-place-at-every-stride"))
        everyStride<<<sections, SECTION>>>(values, totals, length);
    else if (chosen("a-thread-for-each-section"))
        byThreads<<<(sections + 63) / 64, 64>>>(values, totals, length);
    else
        byFirstThreads<<<sections, SECTION>>>(values, totals, length);
    if (sections > 1) {
        scan(totals, sections);
        addTotals<<<sections, SECTION>>>(values, totals, length);
    }
}

// Returns the array that has the sums.
static float *scanByLaunches(float *values, int length) {
    float *sums;
    cudaMalloc(&sums, length * sizeof(float));
    for (int stride = 1; stride < length; stride *= 2) {
        addAtStride<<<(length + SECTION - 1) / SECTION, SECTION>>>(values, sums, length, stride);
        float *spare = values;
        values = sums;
        sums = spare;
    }
    return values;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *host = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *values = upload(host, length);
    if (chosen("a-launch-for-each-stride"))
        values = scanByLaunches(values, length);
    else
        scan(values, length);
    download(host, values, length);
    wbSolution(args, host, length);
}
