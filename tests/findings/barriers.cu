// Barriers that not all threads reach, and masks that name the wrong lanes.
#include "cases.cuh"

__global__ void load_or_pad(float *data, int n) {
    __shared__ float tile[64];
    if (threadIdx.x < n) {
        tile[threadIdx.x] = data[threadIdx.x];
        MISTAKE(__syncthreads(), ); // error: barrier
        data[threadIdx.x] = 0;
    } else {
        tile[threadIdx.x] = 0;
        MISTAKE(__syncthreads(), ); // error: barrier
    }
    __syncthreads();
    data[threadIdx.x] += tile[63 - threadIdx.x];
}

CASE(one_barrier_on_each_side) {
    load_or_pad<<<1, 64>>>(Array<float>(64), 40);
}

__global__ void first_warp_only(float *data) {
    if (MISTAKE(threadIdx.x < 32, true)) {
        data[threadIdx.x] += 1;
        __syncthreads(); // error: barrier
    }
    data[threadIdx.x] *= 2;
    __syncthreads(); // error: barrier
    data[threadIdx.x] -= 3;
}

CASE(whole_warps_at_different_barriers) {
    first_warp_only<<<1, 128>>>(Array<float>(128));
}

__global__ void uneven_loop(float *data, int n) {
    for (int start = 0; start + MISTAKE(threadIdx.x, 0) < n; start += blockDim.x) {
        if (start + threadIdx.x < n)
            data[start + threadIdx.x] += 1;
        __syncthreads(); // error: barrier "thread 0 of" "thread 36 of"
    }
    data[threadIdx.x] *= 2;
    __syncthreads(); // error: barrier
    data[threadIdx.x] -= 3;
}

CASE(loop_that_some_leave_early) {
    uneven_loop<<<1, 64>>>(Array<float>(100), 100);
}

__global__ void shuffle_unnamed(float *data) {
    float value = data[threadIdx.x];
    data[threadIdx.x] = __shfl_xor_sync(MISTAKE(0xffff, 0xffffffff), value, 1); // error: barrier
}

CASE(lane_missing_from_its_own_mask) {
    shuffle_unnamed<<<1, 32>>>(Array<float>(32));
}

__global__ void shuffle_in_a_branch(float *data) {
    float value = data[threadIdx.x];
    if (threadIdx.x < 16)
        value += __shfl_xor_sync(MISTAKE(0xffffffff, 0xffff), value, 1); // error: barrier
    __syncthreads();
    data[threadIdx.x] = value;
}

CASE(mask_names_lanes_that_never_come) {
    shuffle_in_a_branch<<<1, 32>>>(Array<float>(32));
}

// As cooperative groups' block.sync() is.
__device__ void unaligned_barrier() {
    __barrier_sync(0);
}

__global__ void specialised_warps(int *data, int rounds) {
    __shared__ int items[32];
    if (threadIdx.x < 32) {
        for (int round = 0; round < rounds; round++) {
            items[threadIdx.x] = threadIdx.x + round;
            MISTAKE(__syncthreads(), unaligned_barrier()); // error: barrier
            unaligned_barrier();
        }
    } else {
        for (int round = 0; round < rounds; round++) {
            MISTAKE(__syncthreads(), unaligned_barrier()); // error: barrier
            data[threadIdx.x] += items[63 - threadIdx.x];
            unaligned_barrier();
        }
    }
}

CASE(only_aligned_barriers_must_be_one_instruction) {
    specialised_warps<<<1, 64>>>(Array<int>(64), 3);
}
