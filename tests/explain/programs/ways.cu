// Should double a matrix. Each variant gets one value wrong, or reaches the answer, in another way.
// A comment in brackets names a line for the tests.
#include <wb.h>

#include <cooperative_groups.h>
#include <mma.h>
#include <string>
#include <vector>

// The value that goes wrong is at row 2, column 3 of a matrix 8 wide.
constexpr int BAD = 19;

__global__ void twice(const float *in, float *out, int first, int count, int bad) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) // [guard]
        return;
    out[i] = in[i] + in[first + i == bad ? i + 1 : i]; // [twice]
}

// What it loads but does not use must not count as having fed the value.
__global__ void distracted(const float *in, float *out, float *other, int count) {
    int i = threadIdx.x;
    other[i] = in[count - 1 - i];
    out[i] = in[i] * (i == BAD ? 3 : 2);
}

__global__ void copy(const float *in, float *out) {
    out[threadIdx.x] = in[threadIdx.x]; // [copy]
}

__global__ void shuffled(const float *in, float *out) {
    float own = in[threadIdx.x];
    out[threadIdx.x] = own + __shfl_sync(~0u, own, threadIdx.x == BAD ? 7 : threadIdx.x % 32);
}

__device__ __noinline__ float sum(float a, float b) {
    return a + b;
}

// The values pass through an array in local memory, and a call.
__global__ void indirect(const float *in, float *out, int pick) {
    int i = threadIdx.x;
    float near[4];
    for (int k = 0; k < 4; k++)
        near[(k + pick) % 4] = in[(i + 8 * k) % 64];
    out[i] = sum(near[pick], near[i == BAD ? pick + 2 : pick]);
}

__global__ void accumulate(const float *in, float *out) {
    int i = threadIdx.x;
    atomicAdd(&out[i], in[i]);
    atomicAdd(&out[i == 40 ? BAD : i], in[i]); // [atomic]
}

__global__ void unsynchronised(const float *in, float *out) {
    __shared__ float tile[64];
    int i = threadIdx.x;
    tile[i] = in[63 - i]; // [fill tile]
    out[i] = 2 * tile[63 - i];
}

__global__ void overrun(const float *in, float *out) {
    int i = threadIdx.x;
    float sum = in[i] + in[i == BAD ? 70 : i];
    out[i] = sum;
    if (i == BAD)
        out[-1] = sum;
}

__constant__ float factors[2];

__global__ void scaled(const float *in, float *out) {
    out[threadIdx.x] = in[threadIdx.x] * factors[threadIdx.x == BAD];
}

// The wrong thread samples halfway between two texels.
__global__ void filtered(cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
    const int x = threadIdx.x % 8, y = threadIdx.x / 8;
    const float value = tex2D<float>(texture, x + (threadIdx.x == BAD ? 1 : 0.5f), y + 0.5f);
    surf2Dwrite(2 * value, surface, 4 * x, y); // [filtered]
}

static void through_arrays(const float *in, float *out) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    const cudaTextureDesc sampling = {{}, cudaFilterModeLinear};
    cudaResourceDesc source = {}, target = {};
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    cudaMallocArray(&source.res.array.array, &format, 8, 8);
    cudaMallocArray(&target.res.array.array, &format, 8, 8, cudaArraySurfaceLoadStore);
    cudaCreateTextureObject(&texture, &source, &sampling, nullptr);
    cudaCreateSurfaceObject(&surface, &target);
    cudaMemcpy2DToArray(source.res.array.array, 0, 0, in, 32, 32, 8, cudaMemcpyDefault);
    filtered<<<1, 64>>>(texture, surface);
    cudaMemcpy2DFromArray(out, 32, target.res.array.array, 0, 0, 32, 8, cudaMemcpyDefault);
}

__global__ void narrow(const float *in, short *out) {
    out[threadIdx.x] = in[threadIdx.x] * (threadIdx.x == BAD ? 3 : 2);
}

// Multiplies by twice the identity, but for one weight.
__global__ void tensor(const float *in, float *out) {
    using namespace nvcuda::wmma;
    __shared__ __align__(32) half a[256], b[256];
    for (int i = threadIdx.x; i < 256; i += 32) {
        a[i] = in[i];
        b[i] = i / 16 != i % 16 ? 0 : i == 3 * 17 ? 3 : 2;
    }
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> product;
    fill_fragment(product, 0);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, b, 16);
    mma_sync(product, left, right, product);
    store_matrix_sync(out, product, 16, mem_row_major);
}

// So many loads that the last blocks lie beyond the history that is kept of every block.
__global__ void laborious(const volatile float *in, float *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float total = 0;
    for (int k = 0; k < 8192; k++)
        total += in[i];
    out[i] = total / 4096 + (i == count - 1 ? in[0] : 0);
}

__global__ void by_fours(const float4 *in, float4 *out) {
    float4 v = in[threadIdx.x];
    out[threadIdx.x] = {2 * v.x, 2 * v.y, 2 * v.z, v.w + (threadIdx.x == BAD / 4 ? v.x : v.w)};
}

// Rows are 8 values long, and `stride` apart.
__global__ void pitched(const float *in, float *out, int stride) {
    int i = threadIdx.x / 8 * stride + threadIdx.x % 8;
    out[i] = in[i] + in[threadIdx.x == BAD ? i + stride : i];
}

__global__ void on_heap(const float *in, float *out) {
    volatile float *kept = (float *)malloc(sizeof(float));
    *kept = in[threadIdx.x == BAD ? 0 : threadIdx.x];
    out[threadIdx.x] = in[threadIdx.x] + *kept;
    free((float *)kept);
}

// Each value passes from one block to another, which is running at the same time.
__global__ void together(const float *in, float *spare, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    spare[63 - i] = in[63 - i];
    cooperative_groups::this_grid().sync();
    out[i] = spare[i] + spare[i == BAD ? 60 : i];
}

// nvcc has every thread load `extra`, and selects. Until it is set, it holds junk.
__global__ void selective(const float *in, float *out, int chosen) {
    __shared__ float extra;
    if (threadIdx.x == chosen)
        extra = in[0];
    __syncthreads();
    float value = in[threadIdx.x] * (threadIdx.x == BAD ? 3 : 2);
    if (threadIdx.x == chosen)
        value += extra;
    out[threadIdx.x] = value;
}

// So many stores that the history keeps only one of each warp's.
__global__ void scribble(volatile float *spare) {
    for (int k = 0; k < 2048; k++)
        spare[threadIdx.x] = k;
}

int main(int argc, char **argv) {
    const std::string way = getenv("WB_VARIANT") ? getenv("WB_VARIANT") : "plain";
    wbArg_t args = wbArg_read(argc, argv);
    int rows, columns;
    float *input = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &columns);
    const int count = rows * columns;
    const size_t bytes = count * sizeof(float);
    std::vector<float> answer(count);
    float *in, *out, *spare;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMalloc(&spare, bytes);
    cudaMemcpy(in, input, bytes, cudaMemcpyHostToDevice);

    if (way == "managed") {
        float *both;
        cudaMallocManaged(&both, 2 * bytes);
        memcpy(both + count, input, bytes);
        twice<<<count / 16, 16>>>(both + count, both, 0, count, BAD);
        cudaDeviceSynchronize();
        wbSolution(args, both, rows, columns);
        return 0;
    }
    if (way == "pieces") { // through one pair of small buffers
        for (int first = 0; first < count; first += 16) {
            cudaMemcpy(spare, input + first, 64, cudaMemcpyHostToDevice);
            twice<<<1, 16>>>(spare, out, first, 16, BAD);
            cudaMemcpy(&answer[first], out, 64, cudaMemcpyDeviceToHost);
        }
        wbSolution(args, answer.data(), rows, columns);
        return 0;
    }
    if (way == "pitched") {
        size_t pitch;
        cudaMallocPitch(&in, &pitch, 32, rows);
        cudaMallocPitch(&out, &pitch, 32, rows);
        cudaMemcpy2D(in, pitch, input, 32, 32, rows, cudaMemcpyHostToDevice);
        pitched<<<1, count>>>(in, out, pitch / sizeof(float));
        cudaMemcpy2D(answer.data(), 32, out, pitch, 32, rows, cudaMemcpyDeviceToHost);
        wbSolution(args, answer.data(), rows, columns);
        return 0;
    }
    if (way == "pinned") {
        float *pinned;
        cudaMallocHost(&pinned, bytes);
        memcpy(pinned, input, bytes);
        cudaMemcpyAsync(in, pinned, bytes, cudaMemcpyHostToDevice);
        twice<<<count / 16, 16>>>(in, out, 0, count, BAD);
        cudaMemcpyAsync(pinned, out, bytes, cudaMemcpyDeviceToHost);
        cudaDeviceSynchronize();
        wbSolution(args, pinned, rows, columns);
        cudaFreeHost(pinned);
        return 0;
    }
    if (way == "converted") {
        std::vector<short> shorts(count);
        short *narrowed;
        cudaMalloc(&narrowed, count * sizeof(short));
        narrow<<<1, count>>>(in, narrowed);
        cudaMemcpy(shorts.data(), narrowed, count * sizeof(short), cudaMemcpyDeviceToHost);
        answer.assign(shorts.begin(), shorts.end());
        wbSolution(args, answer.data(), rows, columns);
        return 0;
    }

    if (way == "small grid" || way == "cleared") {
        if (way == "cleared")
            cudaMemset(out, 0, bytes);           // [clear]
        twice<<<2, 16>>>(in, out, 0, 24, count); // [small launch]
    } else if (way == "two kernels") {
        twice<<<count / 16, 16>>>(in, spare, 0, count, BAD);
        copy<<<1, count>>>(spare, out);
    } else if (way == "moved") { // within the device, before and after
        cudaMemcpy(spare + 8, in, bytes / 2, cudaMemcpyDeviceToDevice);
        twice<<<count / 16, 16>>>(in, out, 0, count, count);
        twice<<<2, 16>>>(spare + 8, in, 0, count / 2, BAD);
        cudaMemcpy(out, in, bytes / 2, cudaMemcpyDeviceToDevice);
    } else if (way == "distracted") {
        distracted<<<1, count>>>(in, out, spare, count);
    } else if (way == "shuffled") {
        shuffled<<<1, count>>>(in, out);
    } else if (way == "indirect") {
        indirect<<<1, count>>>(in, out, argc > 99);
    } else if (way == "atomic") {
        cudaMemset(out, 0, bytes);
        accumulate<<<1, count>>>(in, out);
    } else if (way == "no barrier") {
        unsynchronised<<<1, count>>>(in, out);
    } else if (way == "overrun") {
        overrun<<<1, count>>>(in, out);
    } else if (way == "constant") {
        const float values[] = {2, 3};
        cudaMemcpyToSymbol(factors, values, sizeof values);
        scaled<<<1, count>>>(in, out);
    } else if (way == "texture") {
        through_arrays(in, out);
    } else if (way == "tensor") {
        tensor<<<1, 32>>>(in, out);
    } else if (way == "by fours") {
        by_fours<<<1, count / 4>>>((float4 *)in, (float4 *)out);
    } else if (way == "not selected" || way == "selected") {
        selective<<<1, count>>>(in, out, way == "selected" ? BAD : count);
    } else if (way == "heap") {
        on_heap<<<1, count>>>(in, out);
    } else if (way == "together") {
        void *arguments[] = {&in, &spare, &out};
        cudaLaunchCooperativeKernel(together, 2, 32, arguments);
    } else if (way == "many stores") {
        scribble<<<40, count>>>(spare);
        twice<<<count / 16, 16>>>(in, out, 0, count, BAD);
    } else if (way == "long") {
        laborious<<<count / 32, 32>>>(in, out, count);
    } else {
        twice<<<count / 16, 16>>>(in, out, 0, count, way == "plain" ? BAD : count);
    }

    cudaMemcpy(answer.data(), out, way == "short copy" ? count : bytes, cudaMemcpyDeviceToHost);
    if (way == "host spoils")
        answer[BAD] += 0.5f;
    if (way == "host swaps")
        std::swap(answer[BAD], answer[50]);
    wbSolution(args, answer.data(), way == "misshapen" ? 2 : rows, columns);
}
