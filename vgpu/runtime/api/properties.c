// The device's properties and attributes, from one table. CUDA 13 dropped eight fields from the
// middle of cudaDeviceProp, so the structure is laid out here rather than taken from a header.
#include <stdio.h>

#include "runtime/core/limits.h"

typedef struct {
    int attribute; // 0 if it has none
    uint8_t size;
    bool dropped_in_cuda_13;
    uint64_t value;
} field;

// clang-format off
#define INT(name, value) {cudaDevAttr##name, sizeof(int), false, value}
#define SIZE(name, value) {cudaDevAttr##name, sizeof(size_t), false, value}
#define OLD(name, value) {cudaDevAttr##name, sizeof(int), true, value}
enum { cudaDevAttrNone = 0 };

// In the order of cudaDeviceProp, from luidDeviceNodeMask on.
static const field fields[] = {
    INT(None, 0), SIZE(None, VGPU_MEMORY_BYTES),
    SIZE(MaxSharedMemoryPerBlock, VGPU_SHARED_BYTES_PER_BLOCK),
    INT(MaxRegistersPerBlock, VGPU_REGISTERS_PER_MULTIPROCESSOR),
    INT(WarpSize, VGPU_WARP_THREADS), SIZE(MaxPitch, INT32_MAX),
    INT(MaxThreadsPerBlock, VGPU_THREADS_PER_BLOCK),
    INT(MaxBlockDimX, VGPU_THREADS_PER_BLOCK), INT(MaxBlockDimY, VGPU_THREADS_PER_BLOCK),
    INT(MaxBlockDimZ, VGPU_BLOCK_DEPTH),
    INT(MaxGridDimX, VGPU_GRID_WIDTH), INT(MaxGridDimY, VGPU_GRID_HEIGHT),
    INT(MaxGridDimZ, VGPU_GRID_HEIGHT),
    OLD(ClockRate, 1590000), SIZE(TotalConstantMemory, 65536),
    INT(ComputeCapabilityMajor, VGPU_MAJOR), INT(ComputeCapabilityMinor, VGPU_MINOR),
    SIZE(TextureAlignment, VGPU_PITCH_ALIGNMENT), SIZE(TexturePitchAlignment, 32),
    OLD(GpuOverlap, 1), INT(MultiProcessorCount, VGPU_MULTIPROCESSORS), OLD(KernelExecTimeout, 0),
    INT(Integrated, 0), INT(CanMapHostMemory, 1), OLD(ComputeMode, cudaComputeModeDefault),

    INT(MaxTexture1DWidth, 131072), INT(MaxTexture1DMipmappedWidth, 32768),
    OLD(MaxTexture1DLinearWidth, 1 << 28),
    INT(MaxTexture2DWidth, 131072), INT(MaxTexture2DHeight, 65536),
    INT(MaxTexture2DMipmappedWidth, 32768), INT(MaxTexture2DMipmappedHeight, 32768),
    INT(MaxTexture2DLinearWidth, 131072), INT(MaxTexture2DLinearHeight, 65000),
    INT(MaxTexture2DLinearPitch, 2097120),
    INT(MaxTexture2DGatherWidth, 32768), INT(MaxTexture2DGatherHeight, 32768),
    INT(MaxTexture3DWidth, 16384), INT(MaxTexture3DHeight, 16384), INT(MaxTexture3DDepth, 16384),
    INT(MaxTexture3DWidthAlt, 8192), INT(MaxTexture3DHeightAlt, 8192),
    INT(MaxTexture3DDepthAlt, 32768), INT(MaxTextureCubemapWidth, 32768),
    INT(MaxTexture1DLayeredWidth, 32768), INT(MaxTexture1DLayeredLayers, 2048),
    INT(MaxTexture2DLayeredWidth, 32768), INT(MaxTexture2DLayeredHeight, 32768),
    INT(MaxTexture2DLayeredLayers, 2048),
    INT(MaxTextureCubemapLayeredWidth, 32768), INT(MaxTextureCubemapLayeredLayers, 2046),
    INT(MaxSurface1DWidth, 32768), INT(MaxSurface2DWidth, 131072), INT(MaxSurface2DHeight, 65536),
    INT(MaxSurface3DWidth, 16384), INT(MaxSurface3DHeight, 16384), INT(MaxSurface3DDepth, 16384),
    INT(MaxSurface1DLayeredWidth, 32768), INT(MaxSurface1DLayeredLayers, 2048),
    INT(MaxSurface2DLayeredWidth, 32768), INT(MaxSurface2DLayeredHeight, 32768),
    INT(MaxSurface2DLayeredLayers, 2048), INT(MaxSurfaceCubemapWidth, 32768),
    INT(MaxSurfaceCubemapLayeredWidth, 32768), INT(MaxSurfaceCubemapLayeredLayers, 2046),
    SIZE(SurfaceAlignment, 512),

    INT(ConcurrentKernels, 1), INT(EccEnabled, 0),
    INT(PciBusId, 0), INT(PciDeviceId, 0), INT(PciDomainId, 0), INT(TccDriver, 0),
    INT(AsyncEngineCount, 3), INT(UnifiedAddressing, 1),
    OLD(MemoryClockRate, 5001000), INT(GlobalMemoryBusWidth, 256),
    INT(L2CacheSize, 4 << 20), INT(MaxPersistingL2CacheSize, 0),
    INT(MaxThreadsPerMultiProcessor, VGPU_THREADS_PER_MULTIPROCESSOR),
    INT(StreamPrioritiesSupported, 1), INT(GlobalL1CacheSupported, 1), INT(LocalL1CacheSupported, 1),
    SIZE(MaxSharedMemoryPerMultiprocessor, VGPU_SHARED_BYTES_PER_MULTIPROCESSOR),
    INT(MaxRegistersPerMultiprocessor, VGPU_REGISTERS_PER_MULTIPROCESSOR),
    INT(ManagedMemory, 1), INT(IsMultiGpuBoard, 0), INT(MultiGpuBoardGroupID, 0),
    INT(HostNativeAtomicSupported, 0), OLD(SingleToDoublePrecisionPerfRatio, 32),
    INT(PageableMemoryAccess, 0), INT(ConcurrentManagedAccess, 1),
    INT(ComputePreemptionSupported, 1), INT(CanUseHostPointerForRegisteredMem, 1),
    INT(CooperativeLaunch, 1), OLD(None, 0),
    SIZE(MaxSharedMemoryPerBlockOptin, VGPU_SHARED_BYTES_PER_MULTIPROCESSOR),
    INT(PageableMemoryAccessUsesHostPageTables, 0), INT(DirectManagedMemAccessFromHost, 0),
    INT(MaxBlocksPerMultiprocessor, VGPU_BLOCKS_PER_MULTIPROCESSOR),
    INT(MaxAccessPolicyWindowSize, 0), SIZE(ReservedSharedMemoryPerBlock, 0),
    INT(HostRegisterSupported, 1), INT(SparseCudaArraySupported, 0),
    INT(HostRegisterReadOnlySupported, 1), INT(TimelineSemaphoreInteropSupported, 0),
    INT(MemoryPoolsSupported, 1),
};
// clang-format on

// The rest of the structure, and the other attributes, are features that this device lacks.
enum { BYTES_IN_CUDA_12 = 1032, BYTES_IN_CUDA_13 = 1008, ATTRIBUTE_LIMIT = 256 };

_Static_assert(sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_12 ||
                   sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_13,
               "cudaDeviceProp has changed again");

static cudaError_t fill_properties(char *properties, int device, bool cuda_12) {
    CALL_NAMED("cudaGetDeviceProperties");
    REQUIRE(properties != NULL);
    TRY(vgpu_check_device(device));
    memset(properties, 0, cuda_12 ? BYTES_IN_CUDA_12 : BYTES_IN_CUDA_13);
    strcpy(properties, "wb virtual GPU");
    size_t offset = offsetof(struct cudaDeviceProp, luidDeviceNodeMask);
    for (const field *each = fields; each < fields + COUNT_OF(fields); each++) {
        if (each->dropped_in_cuda_13 && !cuda_12)
            continue;
        offset = vgpu_round_up(offset, each->size);
        memcpy(properties + offset, &each->value, each->size);
        offset += each->size;
    }
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(void *properties, int device) {
    return fill_properties(properties, device, false);
}

cudaError_t cudaGetDeviceProperties_v2(void *properties, int device) {
    return fill_properties(properties, device, true);
}

cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int device) {
    static const vgpu_failure unknown = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                         "Pass a cudaDeviceAttr, and then the device's number."};
    CALL();
    REQUIRE(value != NULL);
    TRY(vgpu_check_device(device));
    if (attribute <= 0 || attribute >= ATTRIBUTE_LIMIT)
        return vgpu_fail(&unknown, "there is no attribute number %d", attribute);
    *value = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].attribute == attribute)
            *value = (int)fields[i].value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
    CALL();
    REQUIRE(text != NULL && size > 0);
    TRY(vgpu_check_device(device));
    snprintf(text, size, "0000:00:00.0");
    return cudaSuccess;
}
