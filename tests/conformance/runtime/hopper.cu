// The limits and occupancy of the default profile, as far as an H100 SXM and an H200 share them.
// arch: 90
// may find: api
#include "show.cuh"

__global__ void store(int *result) {
    extern __shared__ int dynamic[];
    dynamic[227 * 256 - 1] = 7;
    __syncthreads();
    *result = dynamic[227 * 256 - 1 - threadIdx.x];
}

__global__ void with_a_tile(int *result) {
    __shared__ int tile[1000];
    tile[threadIdx.x] = *result;
    __syncthreads();
    *result = tile[999 - threadIdx.x];
}

static void properties() {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    VALUE(p.major * 10 + p.minor);
    VALUE(p.multiProcessorCount);
    VALUE(p.maxThreadsPerMultiProcessor);
    VALUE(p.maxBlocksPerMultiProcessor);
    VALUE(p.sharedMemPerMultiprocessor);
    VALUE(p.sharedMemPerBlockOptin);
    VALUE(p.reservedSharedMemPerBlock);
    VALUE(p.accessPolicyMaxWindowSize);
    VALUE(p.clusterLaunch);
}

static void occupancy(void (*kernel)(int *)) {
    for (int threads : {32, 96, 1024}) {
        printf("blocks of %d threads:", threads);
        for (int bytes : {0, 6272, 6273, 20000, 49152, 76800, 76801, 115712, 115713, 228000}) {
            int blocks = -1;
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, bytes);
            printf(" %d", blocks);
        }
        printf("\n");
    }
}

int main() {
    const auto most_bytes = cudaFuncAttributeMaxDynamicSharedMemorySize;
    int *result = on_device<int>(1);
    properties();
    occupancy(store);
    SHOW(cudaFuncSetAttribute(store, most_bytes, 227 * 1024 + 1));
    SHOW(cudaFuncSetAttribute(store, most_bytes, 227 * 1024));
    SHOW(cudaFuncSetAttribute(with_a_tile, most_bytes, 227 * 1024 - 3999));
    SHOW(cudaFuncSetAttribute(with_a_tile, most_bytes, 227 * 1024 - 4000));
    occupancy(store);
    occupancy(with_a_tile);
    store<<<1, 1, 227 * 1024>>>(result);
    print_ints("result", result, 1);
    cudaFree(result);
}
