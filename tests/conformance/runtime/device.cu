// Device queries, limits and error names. Only what every card since Turing shares is printed.
// may find: api
#include "show.cuh"
#include <cuda_profiler_api.h>

static int attribute(cudaDeviceAttr which) {
    int value = -1;
    cudaDeviceGetAttribute(&value, which, 0);
    return value;
}

static void fixed_properties(const cudaDeviceProp &p) {
    VALUE(p.major * 10 + p.minor >= 75);
    VALUE(p.warpSize);
    VALUE(p.sharedMemPerBlock);
    VALUE(p.regsPerBlock);
    VALUE(p.regsPerMultiprocessor);
    VALUE(p.memPitch);
    VALUE(p.maxThreadsPerBlock);
    for (int i = 0; i < 3; i++)
        printf("axis %d: %d threads, %d blocks\n", i, p.maxThreadsDim[i], p.maxGridSize[i]);
    VALUE(p.totalConstMem);
    VALUE(p.textureAlignment);
    VALUE(p.texturePitchAlignment);
    VALUE(p.surfaceAlignment);
    VALUE(p.canMapHostMemory);
    VALUE(p.concurrentKernels);
    VALUE(p.unifiedAddressing);
    VALUE(p.managedMemory);
    VALUE(p.concurrentManagedAccess);
    VALUE(p.streamPrioritiesSupported);
    VALUE(p.cooperativeLaunch);
    VALUE(p.hostRegisterSupported);
    VALUE(p.memoryPoolsSupported);
}

// The layout of cudaDeviceProp depends on the toolkit; the attributes do not.
static void properties_match_attributes(const cudaDeviceProp &p) {
#define MATCH(field, name) VALUE(p.field > 0 && (int)p.field == attribute(cudaDevAttr##name))
    MATCH(major, ComputeCapabilityMajor);
    MATCH(multiProcessorCount, MultiProcessorCount);
    MATCH(maxTexture3D[2], MaxTexture3DDepth);
    MATCH(asyncEngineCount, AsyncEngineCount);
    MATCH(memoryBusWidth, GlobalMemoryBusWidth);
    MATCH(l2CacheSize, L2CacheSize);
    MATCH(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor);
    MATCH(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
    MATCH(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin);
    MATCH(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    VALUE(attribute(cudaDevAttrClockRate) > 0);
    VALUE(attribute(cudaDevAttrMemoryClockRate) > 0);
    VALUE(attribute(cudaDevAttrGpuOverlap));
    VALUE(attribute(cudaDevAttrComputeMode));
}

static void properties() {
    cudaDeviceProp p;
    int value;
    size_t available, total;
    SHOW(cudaGetDeviceProperties(&p, 0));
    fixed_properties(p);
    properties_match_attributes(p);
    SHOW(cudaMemGetInfo(&available, &total));
    VALUE(available > 0 && available <= total && total == p.totalGlobalMem);
    SHOW(cudaChooseDevice(&value, &p));
    SHOW(cudaGetDeviceProperties(&p, 99));
    SHOW(cudaGetDeviceProperties(nullptr, 0));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)5000, 0));
}

static void selection() {
    int value = -1;
    unsigned flags;
    char bus[32];
    SHOW(cudaGetDeviceCount(&value));
    VALUE(value >= 1);
    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaSetDevice(0));
    SHOW(cudaSetDevice(99));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDevice(&value));
    VALUE(value);
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost | cudaDeviceScheduleBlockingSync));
    SHOW(cudaGetDeviceFlags(&flags));
    VALUE(flags);
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
    VALUE(value);
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 99));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    SHOW(cudaDriverGetVersion(&value));
    VALUE(value >= 12000);
    SHOW(cudaRuntimeGetVersion(&value));
    VALUE(value >= 12000);
    SHOW(cudaProfilerStart());
    SHOW(cudaProfilerStop());
}

static void limits() {
    size_t value;
    cudaFuncCache cache;
    SHOW(cudaDeviceGetLimit(&value, cudaLimitStackSize));
    VALUE(value);
    SHOW(cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize));
    VALUE(value);
    for (cudaLimit limit : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
        size_t wanted = limit == cudaLimitStackSize ? 4096 : 32 << 20;
        SHOW(cudaDeviceSetLimit(limit, wanted));
        SHOW(cudaDeviceGetLimit(&value, limit));
        VALUE(value == wanted);
    }
    SHOW(cudaDeviceGetLimit(&value, (cudaLimit)99));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    SHOW(cudaDeviceGetCacheConfig(&cache));
    VALUE(cache);
}

static void errors() {
    for (int code :
         {0,   1,   2,   3,   4,   9,   12,  13,  17,  21,  35,  46,  52,  98,  100, 101, 209,
          215, 217, 400, 600, 700, 701, 702, 710, 712, 713, 715, 716, 719, 720, 801, 999, 1234})
        printf("%d %s: %s\n", code, cudaGetErrorName((cudaError_t)code),
               cudaGetErrorString((cudaError_t)code));
    cudaSetDevice(99);
    cudaSetDevice(0);
    VALUE(cudaPeekAtLastError());
    VALUE(cudaGetLastError());
    VALUE(cudaGetLastError());
}

int main() {
    properties();
    selection();
    limits();
    errors();
}
