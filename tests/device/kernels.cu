// A little of everything, for the test that damages PTX.
#include <cassert>
#include <cstdio>

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ int counter = 5, *pointer_to_counter = &counter;
__managed__ int shared_with_host[2];

struct Pair {
    double first;
    short second[3];
};

__device__ __noinline__ Pair recurse(Pair pair, int depth) {
    pair.second[depth % 3]++;
    return depth ? recurse(recurse(pair, depth - 1), 0) : pair;
}

__device__ int halve(int x) {
    return x / 2;
}

__device__ int (*operation)(int) = halve;

__global__ void tiles(float4 *values, float *out, int n) {
    __shared__ float tile[64];
    extern __shared__ int bins[];
    tile[threadIdx.x] = values[threadIdx.x].y * weights[n];
    bins[threadIdx.x] = 0;
    for (int stride = 16; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            tile[threadIdx.x] += tile[threadIdx.x + stride];
    }
    atomicAdd(&bins[n], 1);
    out[blockIdx.x] = __syncthreads_count(tile[0] > 1) + bins[0];
}

__global__ void calls(Pair *out, Pair in, int n) {
    int local[8] = {n};
    local[threadIdx.x % 8] = operation(*pointer_to_counter);
    out[threadIdx.x] = recurse(in, local[n] % 3);
    switch (threadIdx.x + n) {
    case 3:
        printf("%*d %s %f\n", n, local[1], "text", in.first);
        break;
    case 4:
        free(malloc(n));
        break;
    case 5:
        assert(n == 3);
    }
}

__global__ void warps(unsigned long long *out, volatile int *flag) {
    unsigned mask = __ballot_sync(__activemask(), threadIdx.x & 1);
    double value = __shfl_xor_sync(~0U, sqrt((double)mask), 1);
    __syncwarp();
    while (atomicCAS(out, 0, (unsigned long long)value) == 77 && *flag)
        __threadfence();
    shared_with_host[blockIdx.x] = __byte_perm(mask, __popc(mask), threadIdx.x) % (*flag + 1);
}

__global__ void textures(float *out) {
    const cudaTextureObject_t texture = 0x77620000, surface = texture + 1;
    const float x = threadIdx.x / 8.f;
    const float blend =
        tex2DGrad<float>(texture, x, 1, {x, 0}, {0, 1}) + tex2Dgather<float4>(texture, x, x).w;
    surf2Dwrite(blend, surface, 4 * threadIdx.x, 3, cudaBoundaryModeZero);
    out[threadIdx.x] = surf2Dread<float2>(surface, 8, blockIdx.x).y;
}
