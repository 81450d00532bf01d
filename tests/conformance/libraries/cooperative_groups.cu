// Cooperative groups, from tiles to the whole grid.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../digest.cuh"

namespace cg = cooperative_groups;

constexpr int THREADS = 128, BLOCKS = 6, COUNT = THREADS * BLOCKS;

template <int Size> __global__ void tiles(const int *in, int *out) {
    auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
    int value = in[threadIdx.x], *mine = out + 6 * threadIdx.x;
    mine[0] = tile.thread_rank() + 100 * tile.meta_group_rank();
    mine[1] = tile.shfl(value, 1) + tile.shfl_down(value, 2) + tile.shfl_xor(value, 3);
    mine[2] = tile.ballot(value & 1) ^ tile.match_any(value & 3);
    mine[3] = cg::reduce(tile, value, cg::plus<int>());
    mine[4] = cg::inclusive_scan(tile, value);
    mine[5] = tile.any(value < 20) + 2 * tile.all(value > 20);
}

__global__ void partitions(const int *in, int *out) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int value = in[threadIdx.x], *mine = out + 3 * threadIdx.x;
    auto alike = cg::labeled_partition(warp, value % 3);
    mine[0] = alike.thread_rank() + 100 * alike.size() + 10000 * alike.shfl(value, 0);
    mine[1] = cg::reduce(alike, value, cg::greater<int>());
    mine[2] = cg::exclusive_scan(cg::binary_partition(warp, value & 1), value);
}

// However the threads happen to be grouped, each gets a slot of its own.
__global__ void aggregated_atomics(const int *in, int *out) {
    if (in[threadIdx.x] % 3 == 0)
        return;
    auto active = cg::coalesced_threads();
    int first = active.thread_rank() == 0 ? atomicAdd(out, int(active.size())) : 0;
    out[1 + active.shfl(first, 0) + active.thread_rank()] = 1;
}

__device__ int sum_over(cg::thread_group group, int *scratch, int value) {
    for (int half = group.size() / 2, rank = group.thread_rank(); half > 0; half /= 2) {
        scratch[rank] = value;
        group.sync();
        if (rank < half)
            value += scratch[rank + half];
        group.sync();
    }
    return value;
}

__global__ void any_group(const int *in, int *out) {
    __shared__ int staged[THREADS], scratch[THREADS];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, staged, in, sizeof staged);
    cg::wait(block);
    int i = threadIdx.x, value = staged[THREADS - 1 - i];
    out[i] = sum_over(block, scratch, value);
    out[THREADS + i] = sum_over(cg::tiled_partition(block, 16), scratch + i / 16 * 16, value);
}

__global__ void whole_grid(const int *in, int *out) {
    auto grid = cg::this_grid();
    int i = grid.thread_rank(), value = in[i];
    for (int round = 0; round < 3; round++) {
        out[i] = value;
        grid.sync();
        value += out[(i + 200) % grid.size()];
        grid.sync();
    }
}

void show(const char *name, void (*kernel)(const int *, int *), int blocks = 1) {
    Buffer<int> in(COUNT, [](int i) { return random_bits(i) % 256; }), out(COUNT);
    int *pointers[] = {in, out};
    void *arguments[] = {&pointers[0], &pointers[1]};
    if (blocks == 1)
        kernel<<<1, THREADS>>>(in, out);
    else
        cudaLaunchCooperativeKernel((void *)kernel, blocks, THREADS, arguments);
    out.print(name);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    show("tiles of 4", tiles<4>);
    show("tiles of 32", tiles<32>);
    show("partitions", partitions);
    show("aggregated atomics", aggregated_atomics);
    show("any group", any_group);
    show("whole grid", whole_grid, BLOCKS);
}
