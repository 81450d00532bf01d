// The limits of a launch, dynamic shared memory, kernel attributes and occupancy.
// may find: api
#include "show.cuh"

__global__ void count(int *threads) {
    atomicAdd(threads, 1);
}

__global__ void __launch_bounds__(128) bounded(int *threads) {
    atomicAdd(threads, 1);
}

__global__ void reverse(int *values, int words) {
    __shared__ int fixed[256];
    extern __shared__ int sized[];
    fixed[threadIdx.x] = threadIdx.x;
    sized[words - 1 - threadIdx.x] = 10 * threadIdx.x;
    __syncthreads();
    values[threadIdx.x] = fixed[7 - threadIdx.x] + sized[words - 8 + threadIdx.x];
}

// Keeps more values alive than a block of 1024 threads has registers for.
__global__ void hungry(int *values, int rounds) {
    int kept[100];
#pragma unroll
    for (int i = 0; i < 100; i++)
        kept[i] = values[i];
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < 100; i++)
            kept[i] = kept[i] * kept[(i + 37) % 100] + round;
#pragma unroll
    for (int i = 0; i < 100; i++)
        if (threadIdx.x == rounds + 2000)
            values[i] = kept[i];
}

// CUDA 12 calls a bad shape an invalid configuration, and CUDA 13 may call it an invalid value.
static void try_shape(dim3 grid, dim3 block, int *threads) {
    count<<<grid, block>>>(threads);
    cudaError_t error = cudaGetLastError();
    bool refused = error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue;
    printf("%u x %u x %u blocks of %u x %u x %u: %s\n", grid.x, grid.y, grid.z, block.x, block.y,
           block.z, refused ? "refused" : cudaGetErrorName(error));
}

static void shapes() {
    int *threads = on_device<int>(1);
    for (dim3 block : {dim3(1024), dim3(1025), dim3(0), dim3(32, 32), dim3(32, 33), dim3(1, 1024),
                       dim3(1, 1, 64), dim3(1, 1, 65), dim3(16, 16, 16), dim3(65536, 65536)})
        try_shape(1, block, threads);
    for (dim3 grid :
         {dim3(0), dim3(1, 0), dim3(1u << 31), dim3(1, 65536), dim3(1, 1, 65536), dim3(2, 3, 4)})
        try_shape(grid, 1, threads);
    SHOW(bounded<<<1, 128>>>(threads), cudaPeekAtLastError());
    SHOW(bounded<<<1, 129>>>(threads), cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    print_ints("threads", threads, 1);
}

static void registers() {
    cudaFuncAttributes facts;
    int *values = on_device<int>(100);
    cudaFuncGetAttributes(&facts, hungry);
    hungry<<<1, 1024>>>(values, 1);
    cudaError_t expected = facts.numRegs > 64 ? cudaErrorLaunchOutOfResources : cudaSuccess;
    VALUE(cudaGetLastError() == expected);
    hungry<<<1, facts.maxThreadsPerBlock>>>(values, 1);
    SHOW(cudaDeviceSynchronize());
}

static void shared_memory() {
    int *values = on_device<int>(8);
    SHOW(reverse<<<1, 8, 47 * 1024>>>(values, 47 * 256), cudaPeekAtLastError());
    SHOW(reverse<<<1, 8, 47 * 1024 + 4>>>(values, 8), cudaPeekAtLastError());
    SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 * 1024));
    SHOW(reverse<<<1, 8, 60 * 1024>>>(values, 60 * 256), cudaPeekAtLastError());
    SHOW(cudaFuncSetAttribute(reverse, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    SHOW(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
    print_ints("reversed", values, 8);
}

static void attributes() {
    cudaFuncAttributes facts;
    SHOW(cudaFuncGetAttributes(&facts, reverse));
    VALUE(facts.sharedSizeBytes);
    VALUE(facts.maxDynamicSharedSizeBytes);
    VALUE(facts.maxThreadsPerBlock);
    VALUE(facts.preferredShmemCarveout);
    VALUE(facts.ptxVersion);
    SHOW(cudaFuncGetAttributes(&facts, bounded));
    VALUE(facts.maxThreadsPerBlock);
    SHOW(cudaFuncGetAttributes(&facts, attributes));
}

static void occupancy() {
    cudaDeviceProp p;
    int blocks, grid, block;
    size_t bytes;
    cudaGetDeviceProperties(&p, 0);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 200, 0));
    VALUE(blocks == p.maxThreadsPerMultiProcessor / 224);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 32, 0));
    VALUE(blocks == p.maxBlocksPerMultiProcessor);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 32, 20480));
    VALUE(blocks == p.sharedMemPerMultiprocessor / (20480 + p.reservedSharedMemPerBlock));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 2048, 0));
    VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 32, 50000));
    VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 0, 0));
    SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
    VALUE(block);
    VALUE(grid * block == p.multiProcessorCount * p.maxThreadsPerMultiProcessor);
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, count, 1, 32));
    VALUE(bytes);
}

static int nested_launch(int *threads) {
    count<<<1, 3>>>(threads);
    return 0;
}

static void other_ways_to_launch() {
    int *threads = on_device<int>(1);
    void *arguments[] = {&threads};
    cudaLaunchConfig_t config = {dim3(2), dim3(50)};
    count<<<1, 4>>>(threads + nested_launch(threads));
    SHOW(cudaLaunchKernel((void *)count, 1, 10, arguments));
    SHOW(cudaLaunchKernelEx(&config, count, threads));
    SHOW(cudaLaunchCooperativeKernel((void *)count, 10, 100, arguments));
    SHOW(cudaLaunchCooperativeKernel((void *)count, 100000, 100, arguments));
    SHOW(cudaLaunchKernel((void *)nested_launch, 1, 1, arguments));
    print_ints("threads", threads, 1);
}

int main() {
    shapes();
    registers();
    attributes();
    shared_memory();
    occupancy();
    other_ways_to_launch();
}
