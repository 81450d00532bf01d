// The benchmark's kernels, written once for CUDA and for OpenCL.
#ifdef __OPENCL_VERSION__
#define KERNEL(name, T)                                                                            \
    __kernel void name(__global const T *a, __global const T *b, __global T *out, int n)
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ADD atomic_add
#define TX ((int)get_local_id(0))
#define TY ((int)get_local_id(1))
#define BX ((int)get_group_id(0))
#define BY ((int)get_group_id(1))
#define THREADS ((int)get_global_size(0))
#else
#define KERNEL(name, T) __global__ void name(const T *a, const T *b, T *out, int n)
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define ADD atomicAdd
#define TX int(threadIdx.x)
#define TY int(threadIdx.y)
#define BX int(blockIdx.x)
#define BY int(blockIdx.y)
#define THREADS int(gridDim.x * blockDim.x)
#endif

KERNEL(matmul, float) {
    SHARED float left[16][16], right[16][16];
    int row = BY * 16 + TY, column = BX * 16 + TX;
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        left[TY][TX] = row < n && t + TX < n ? a[row * n + t + TX] : 0;
        right[TY][TX] = t + TY < n && column < n ? b[(t + TY) * n + column] : 0;
        BARRIER();
        for (int k = 0; k < 16; k++)
            sum += left[TY][k] * right[k][TX];
        BARRIER();
    }
    if (row < n && column < n)
        out[row * n + column] = sum;
}

KERNEL(vector_add, float) {
    int i = BX * 256 + TX;
    if (i < n)
        out[i] = a[i] + b[i];
}

KERNEL(convolution, float) {
    int row = BY * 16 + TY, column = BX * 16 + TX;
    if (row >= n || column >= n)
        return;
    float sum = 0;
    for (int y = row - 2; y <= row + 2; y++)
        for (int x = column - 2; x <= column + 2; x++)
            if (y >= 0 && y < n && x >= 0 && x < n)
                sum += a[y * n + x] * b[(y - row + 2) * 5 + x - column + 2];
    out[row * n + column] = sum;
}

KERNEL(histogram, int) {
    SHARED int counts[256];
    counts[TX] = 0;
    BARRIER();
    for (int i = BX * 256 + TX; i < n; i += THREADS)
        ADD(&counts[a[i]], 1);
    BARRIER();
    ADD(&out[TX], counts[TX]);
}

// Each block's 256 values on their own.
KERNEL(scan, float) {
    SHARED float sums[256];
    sums[TX] = a[BX * 256 + TX];
    for (int stride = 1; stride < 256; stride *= 2) {
        BARRIER();
        float before = TX >= stride ? sums[TX - stride] : 0;
        BARRIER();
        sums[TX] += before;
    }
    out[BX * 256 + TX] = sums[TX];
}
