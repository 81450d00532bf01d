// Ways to reduce, scan and count.

__global__ void reduce_interleaved(float *sums, const float *values) {
    __shared__ float partial[256];
    const unsigned t = threadIdx.x;
    partial[t] = values[thread_index()];
    __syncthreads();
    for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
        if (t % (2 * stride) == 0)
            partial[t] += partial[t + stride];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

__global__ void reduce_sequential(float *sums, const float *values) {
    __shared__ float partial[256];
    const unsigned t = threadIdx.x;
    partial[t] = values[thread_index()];
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride)
            partial[t] += partial[t + stride];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

__global__ void reduce_by_shuffles(float *sums, const float *values, int n) {
    float sum = 0;
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        sum += values[i];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0)
        sums[thread_index() / 32] = sum;
}

__global__ void reduce_by_atomics(float *sum, const float *values) {
    atomicAdd(sum, values[thread_index()]);
}

__global__ void reduce_in_one_thread(float *sum, const float *values, int n) {
    if (thread_index() == 0)
        for (int i = 0; i < n; i++)
            *sum += values[i];
}

inline void reduce_jobs() {
    const int n = 20 << 20, few = 1 << 15;
    Array<float> values(n, fraction), sums(n / 256);
    RUN("reduce", reduce_interleaved, n / 256, 256, sums, values);
    RUN("reduce", reduce_sequential, n / 256, 256, sums, values);
    RUN("reduce", reduce_by_shuffles, 1024, 256, sums, values, n);
    RUN("reduce_few", reduce_by_atomics, few / 256, 256, sums, values);
    RUN("reduce_few", reduce_in_one_thread, few / 256, 256, sums, values, few);
}

// Each scans stretches of 512.
__global__ void scan_by_doubling(float *to, const float *from) {
    __shared__ float sums[512];
    const int t = threadIdx.x;
    sums[t] = from[thread_index()];
    for (int stride = 1; stride < 512; stride *= 2) {
        __syncthreads();
        const float earlier = t >= stride ? sums[t - stride] : 0;
        __syncthreads();
        sums[t] += earlier;
    }
    to[thread_index()] = sums[t];
}

__global__ void scan_by_tree(float *to, const float *from) {
    __shared__ float sums[512];
    const int t = threadIdx.x, first = blockIdx.x * 512;
    sums[t] = from[first + t];
    sums[t + 256] = from[first + t + 256];
    for (int stride = 1; stride <= 256; stride *= 2) {
        __syncthreads();
        const int i = (t + 1) * 2 * stride - 1;
        if (i < 512)
            sums[i] += sums[i - stride];
    }
    for (int stride = 128; stride > 0; stride /= 2) {
        __syncthreads();
        const int i = (t + 1) * 2 * stride - 1;
        if (i + stride < 512)
            sums[i + stride] += sums[i];
    }
    __syncthreads();
    to[first + t] = sums[t];
    to[first + t + 256] = sums[t + 256];
}

__device__ inline float scan_warp(float value) {
    for (int distance = 1; distance < 32; distance *= 2) {
        const float earlier = __shfl_up_sync(~0U, value, distance);
        value += threadIdx.x % 32 >= distance ? earlier : 0;
    }
    return value;
}

__global__ void scan_by_shuffles(float *to, const float *from) {
    __shared__ float totals[16];
    const int t = threadIdx.x;
    const float sum = scan_warp(from[thread_index()]);
    if (t % 32 == 31)
        totals[t / 32] = sum;
    __syncthreads();
    if (t < 32) {
        const float total = scan_warp(t < 16 ? totals[t] : 0);
        if (t < 16)
            totals[t] = total;
    }
    __syncthreads();
    to[thread_index()] = sum + (t >= 32 ? totals[t / 32 - 1] : 0);
}

inline void scan_jobs() {
    const int n = 6 << 20;
    Array<float> from(n, fraction), to(n);
    RUN("scan", scan_by_doubling, n / 512, 512, to, from);
    RUN("scan", scan_by_tree, n / 512, 256, to, from);
    RUN("scan", scan_by_shuffles, n / 512, 512, to, from);
}

__global__ void count_in_global(unsigned *bins, const unsigned char *text, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[text[i]], 1);
}

__global__ void count_in_shared(unsigned *bins, const unsigned char *text, int n) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[text[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void count_weights(float *bins, const unsigned char *text, int n) {
    __shared__ float own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[text[i]], 0.5f);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void count_and_keep(int *kept, unsigned *count, const unsigned char *text) {
    if (text[thread_index()] < 64)
        kept[atomicAdd(count, 1)] = thread_index();
}

inline void count_jobs() {
    const int n = 20 << 20, few = 2 << 20;
    Array<unsigned char> text(n, scramble);
    Array<unsigned> bins(256, [](unsigned) { return 0; }), count(1, [](unsigned) { return 0; });
    Array<float> weights(256, fraction);
    Array<int> kept(few);
    RUN("count", count_in_global, 1024, 256, bins, text, n);
    RUN("count", count_in_shared, 1024, 256, bins, text, n);
    RUN("count_weights", count_weights, 1024, 256, weights, text, n / 2);
    RUN("filter", count_and_keep, few / 256, 256, kept, count, text);
}
