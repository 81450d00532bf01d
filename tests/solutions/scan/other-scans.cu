// The work-efficient scans of the textbooks.
// variant: shuffled-and-finished-on-the-host
// variant: coarsened-and-decoupled
// variant: up-and-down-with-swaps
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

enum { THREADS = 256, RUN = 8 };

// The inclusive scan of one value from each thread.
__device__ float scanBlock(float value) {
    __shared__ float warpSums[THREADS / 32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (int stride = 1; stride < 32; stride *= 2) {
        float earlier = __shfl_up_sync(~0U, value, stride);
        value += lane >= stride ? earlier : 0;
    }
    if (lane == 31)
        warpSums[warp] = value;
    __syncthreads();
    for (int i = 1; threadIdx.x == 0 && i < THREADS / 32; i++)
        warpSums[i] += warpSums[i - 1];
    __syncthreads();
    return value + (warp > 0 ? warpSums[warp - 1] : 0);
}

__global__ void shuffled(float *values, float *totals, int length) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    float sum = scanBlock(i < length ? values[i] : 0);
    if (i < length)
        values[i] = sum;
    if (threadIdx.x == THREADS - 1)
        totals[blockIdx.x] = sum;
}

// One launch: each block waits for the running total of the one that started before it.
__global__ void decoupled(float *values, volatile float *totals, int *flags, int length) {
    __shared__ int ticket;
    __shared__ float before;
    if (threadIdx.x == 0)
        ticket = atomicAdd(&flags[0], 1);
    __syncthreads();
    int first = (ticket * THREADS + threadIdx.x) * RUN;
    float run[RUN], sum = 0;
    for (int i = 0; i < RUN; i++)
        run[i] = sum += first + i < length ? values[first + i] : 0;
    float upTo = scanBlock(sum);
    if (threadIdx.x == THREADS - 1) {
        while (ticket > 0 && atomicAdd(&flags[ticket], 0) == 0)
            continue;
        __threadfence();
        before = ticket > 0 ? totals[ticket - 1] : 0;
        totals[ticket] = before + upTo;
        __threadfence();
        atomicAdd(&flags[ticket + 1], 1);
    }
    __syncthreads();
    float offset = before + upTo - sum;
    for (int i = 0; i < RUN && first + i < length; i++)
        values[first + i] = run[i] + offset;
}

// Blelloch's exclusive scan, with each input added back at the end.
__global__ void swapping(float *values, float *totals, int length) {
    __shared__ float tree[2 * THREADS];
    int start = blockIdx.x * 2 * THREADS;
    for (int i = threadIdx.x; i < 2 * THREADS; i += THREADS)
        tree[i] = start + i < length ? values[start + i] : 0;
    for (int stride = 1; stride <= THREADS; stride *= 2) {
        __syncthreads();
        int i = (threadIdx.x + 1) * 2 * stride - 1;
        if (i < 2 * THREADS)
            tree[i] += tree[i - stride];
    }
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = tree[2 * THREADS - 1];
        tree[2 * THREADS - 1] = 0;
    }
    for (int stride = THREADS; stride > 0; stride /= 2) {
        __syncthreads();
        int i = (threadIdx.x + 1) * 2 * stride - 1;
        if (i < 2 * THREADS) {
            float left = tree[i - stride];
            tree[i - stride] = tree[i];
            tree[i] += left;
        }
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 2 * THREADS && start + i < length; i += THREADS)
        values[start + i] += tree[i];
}

__global__ void scanByOneThread(float *totals, int count) {
    for (int i = 1; i < count; i++)
        totals[i] += totals[i - 1];
}

__global__ void addTotals(float *values, const float *totals, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < length)
        values[i] += totals[blockIdx.x - 1];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *host = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *values = upload(host, length);
    int section = chosen("coarsened-and-decoupled")  ? RUN * THREADS
                  : chosen("up-and-down-with-swaps") ? 2 * THREADS
                                                     : THREADS;
    int blocks = (length + section - 1) / section;
    float *hostTotals = (float *)calloc(blocks + 1, sizeof(float));
    float *totals = upload(hostTotals, blocks);
    if (chosen("coarsened-and-decoupled")) {
        decoupled<<<blocks, THREADS>>>(values, totals, (int *)upload(hostTotals, blocks + 1),
                                       length);
    } else if (chosen("up-and-down-with-swaps")) {
        swapping<<<blocks, THREADS>>>(values, totals, length);
        scanByOneThread<<<1, 1>>>(totals, blocks);
        addTotals<<<blocks, section>>>(values, totals, length);
    } else {
        shuffled<<<blocks, THREADS>>>(values, totals, length);
        download(hostTotals, totals, blocks);
        for (int i = 1; i < blocks; i++)
            hostTotals[i] += hostTotals[i - 1];
        addTotals<<<blocks, section>>>(values, upload(hostTotals, blocks), length);
    }
    download(host, values, length);
    wbSolution(args, host, length);
}
