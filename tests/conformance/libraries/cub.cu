// CUB's warp, block and device algorithms.
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "../digest.cuh"

constexpr int THREADS = 128, ITEMS = 4, TILE = THREADS * ITEMS, COUNT = 40 * TILE;

__global__ void warp_algorithms(const int *in, int *out) {
    using Scan = cub::WarpScan<int>;
    using Reduce = cub::WarpReduce<int, 8>;
    using OddReduce = cub::WarpReduce<int, 7>;
    __shared__ Scan::TempStorage scan[THREADS / 32];
    __shared__ Reduce::TempStorage reduce[THREADS / 8];
    __shared__ OddReduce::TempStorage odd_reduce;
    int i = threadIdx.x;
    Scan(scan[i / 32]).ExclusiveSum(in[i], out[i]);
    int sum = Reduce(reduce[i / 8]).Sum(in[i]);
    if (i % 8 == 0)
        out[THREADS + i] = sum;
    if (i < 7)
        sum = OddReduce(odd_reduce).Sum(in[i]);
    if (i == 0)
        out[2 * THREADS] = sum;
}

__global__ void block_algorithms(const int *in, int *out, int *sums, unsigned *bins) {
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Histogram = cub::BlockHistogram<int, THREADS, ITEMS, 256>;
    using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Reduce = cub::BlockReduce<int, THREADS, cub::BLOCK_REDUCE_RAKING>;
    using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ union {
        Load::TempStorage load;
        Histogram::TempStorage histogram;
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Reduce::TempStorage reduce;
        Store::TempStorage store;
    } storage;
    __shared__ unsigned counts[256];
    int items[ITEMS];
    Load(storage.load).Load(in + blockIdx.x * TILE, items);
    __syncthreads();
    Histogram(storage.histogram).Histogram(items, counts);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[2 * threadIdx.x]);
    Sort(storage.sort).SortDescending(items);
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items);
    __syncthreads();
    int sum = Reduce(storage.reduce).Sum(items);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
    __syncthreads();
    Store(storage.store).Store(out + blockIdx.x * TILE, items);
}

// A device algorithm is called twice: first to learn how much scratch memory it needs.
template <class Algorithm> void with_scratch(Algorithm algorithm) {
    void *scratch = nullptr;
    size_t size = 0;
    algorithm(scratch, size);
    cudaMalloc(&scratch, size);
    algorithm(scratch, size);
    cudaFree(scratch);
}

#define DEVICE(algorithm, ...)                                                                     \
    with_scratch([&](void *scratch, size_t &size) { cub::algorithm(scratch, size, __VA_ARGS__); })

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    Buffer<int> in(COUNT, [](int i) { return random_bits(i) % 256; }), out(COUNT), sums(4);
    Buffer<unsigned> bins(256);
    warp_algorithms<<<1, THREADS>>>(in, out);
    out.print("warp scan and reductions");
    block_algorithms<<<4, THREADS>>>(in, out, sums, bins);
    out.print("block sort and scan");
    sums.print("block reduction");
    bins.print("block histogram");
    DEVICE(DeviceReduce::Max, &in[0], &sums[0], COUNT);
    sums.print("device reduction");
    DEVICE(DeviceScan::InclusiveSum, &in[0], &out[0], COUNT);
    out.print("device scan");
    DEVICE(DeviceHistogram::HistogramEven, &in[0], &bins[0], 65, 0, 256, COUNT);
    bins.print("device histogram");
    Buffer<float> reals(COUNT, [](int i) { return int(random_bits(i)) / 1024.f; }), sorted(COUNT);
    DEVICE(DeviceRadixSort::SortKeys, &reals[0], &sorted[0], COUNT);
    sorted.print("device sort of floats");
}
