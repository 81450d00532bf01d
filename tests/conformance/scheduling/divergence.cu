// Partial warps, early returns, reconvergence and barriers for part of a block.
#include "../digest.cuh"

constexpr unsigned ALL = 0xffffffff;

// Lanes are numbered along x, then y, then z, and the last warp may be short.
__global__ void geometry(unsigned *out) {
    unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    unsigned *mine = out + 2 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
    mine[0] = __ballot_sync(ALL, threadIdx.y == 1);
    mine[1] = __shfl_sync(ALL, threadIdx.x + 10 * threadIdx.z, 0) + 100 * __syncthreads_count(1) +
              10000 * gridDim.z * warpSize;
}

// Threads that have returned count in no barrier and no vote.
__global__ void early_returns(unsigned *out, unsigned limit) {
    __shared__ unsigned values[128];
    unsigned i = threadIdx.x;
    if (i >= limit || i % 7 == 3)
        return;
    values[i] = i * i;
    __syncthreads();
    out[i] = values[i / 7 * 7] + __ballot_sync(ALL, 1);
}

__global__ void returns_between_barriers(unsigned *out) {
    __shared__ unsigned values[128];
    values[threadIdx.x] = random_bits(threadIdx.x);
    for (unsigned half = 64; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x >= half)
            return;
        out[threadIdx.x] = values[threadIdx.x] += values[threadIdx.x + half];
    }
}

__device__ __noinline__ unsigned collatz_steps(unsigned n) {
    for (unsigned steps = 0;; steps++) {
        if (n == 1)
            return steps;
        n = n % 2 ? 3 * n + 1 : n / 2;
    }
}

__global__ void reconvergence(unsigned *out) {
    unsigned i = threadIdx.x, *mine = out + 8 * i;
    if (i % 3 == 0) {
        mine[0] = __activemask();
        if (i % 2)
            mine[1] = collatz_steps(i + 1);
        mine[2] = __activemask();
    }
    mine[3] = __activemask();
    mine[4] = collatz_steps(i + 1);
    mine[5] = __activemask();
#pragma unroll 1
    for (unsigned k = 0; k < i % 5; k++)
        mine[6] += collatz_steps(k + 2);
    mine[7] = __activemask();
}

__global__ void tangled_loops(unsigned *out) {
    unsigned i = threadIdx.x, sum = 0;
    for (unsigned outer = 0; outer < 6; outer++) {
        if ((i + outer) % 4 == 0)
            continue;
        for (unsigned inner = i % 3; inner < 9; inner++) {
            sum = 3 * sum + inner;
            if (sum % 11 == 0)
                break;
            if (sum % 37 == 0)
                goto done;
        }
    }
done:
    out[i] = sum + __shfl_xor_sync(ALL, sum, 1);
}

// Lanes on the two sides of a branch meet at different instructions.
__global__ void meeting_across_a_branch(unsigned *out) {
    __shared__ unsigned values[128];
    unsigned i = threadIdx.x;
    if (i % 2) {
        values[i] = collatz_steps(i);
        __syncwarp();
        out[i] = 7 * values[i - 1];
    } else {
        values[i] = i + 100;
        __syncwarp();
        out[i] = collatz_steps(values[i + 1] + 1);
    }
}

// Two warps produce and two consume, through numbered barriers.
__global__ void named_barriers(unsigned *out) {
    __shared__ unsigned values[64];
    unsigned i = threadIdx.x;
    for (unsigned round = 1; round <= 3; round++) {
        if (i < 64) {
            values[i] = i * round;
            asm volatile("bar.arrive 1, 128; bar.sync 2, 128;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 128;" ::: "memory");
            out[i] = 5 * out[i] + values[127 - i];
            asm volatile("barrier.sync 3, 64; bar.arrive 2, 128;" ::: "memory");
        }
    }
}

__global__ void clocks_advance(unsigned *out) {
    long long start = clock64();
    while (clock64() - start < 2000)
        __nanosleep(10);
    unsigned multiprocessor, count;
    asm("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(multiprocessor), "=r"(count));
    out[threadIdx.x] = multiprocessor < count;
}

#define SHOW(kernel, grid, block, ...)                                                             \
    {                                                                                              \
        Buffer<unsigned> out(2048);                                                                \
        kernel<<<grid, block>>>(out, ##__VA_ARGS__);                                               \
        out.print(#kernel " " #block);                                                             \
    }

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    SHOW(geometry, dim3(2, 3, 2), dim3(5, 3, 3));
    SHOW(geometry, 1, dim3(1, 33, 1));
    SHOW(geometry, 1, dim3(16, 16, 4));
    SHOW(early_returns, 1, 128, 70);
    SHOW(returns_between_barriers, 1, 128);
    SHOW(reconvergence, 1, 50);
    SHOW(tangled_loops, 1, 96);
    SHOW(meeting_across_a_branch, 1, 128);
    SHOW(named_barriers, 1, 128);
    SHOW(clocks_advance, 1, 40);
}
